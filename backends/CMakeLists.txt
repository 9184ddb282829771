# Makes the target backend_NAME, the module lib/arrayd/NAME.so.
function(arrayd_backend name)
    add_library(backend_${name} MODULE ${ARGN})
    set_target_properties(backend_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/arrayd)
    # Debian keeps each build of OpenBLAS in a folder of its own.
    set_target_properties(backend_${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    target_link_libraries(backend_${name} PRIVATE proto)
endfunction()

add_subdirectory(kernel)
add_subdirectory(cpu)
if(ARRAYD_OPENCL)
    add_subdirectory(opencl)
endif()
if(ARRAYD_CUDA)
    add_subdirectory(cuda)
endif()
