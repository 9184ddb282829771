# The injector needs _dl_find_object, of glibc 2.35.
include(CheckFunctionExists)
check_function_exists(_dl_find_object HAS_DL_FIND_OBJECT)
if(NOT HAS_DL_FIND_OBJECT)
    return()
endif()

# The folder is one for --module-dir, in which mock cards take the place of CUDA's.
add_library(fault_preload MODULE preload.c)
add_library(fault_card MODULE card.c)
set(folder ${PROJECT_BINARY_DIR}/tests/lib/arrayd)
set_target_properties(fault_preload fault_card PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
set_target_properties(fault_card PROPERTIES OUTPUT_NAME cuda)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ../../../lib/arrayd/cpu.so ${folder}/cpu.so SYMBOLIC)
target_link_libraries(fault_card PRIVATE proto ${CMAKE_DL_LIBS})
target_include_directories(fault_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(fault_preload PRIVATE -fno-sanitize=all -O2 -U_FORTIFY_SOURCE)

add_library(fault_fixture STATIC computations.c fixture.c scenario.c sweep.c)
target_link_libraries(fault_fixture PUBLIC daemon_fixture m)
add_dependencies(fault_fixture fault_preload fault_card)

foreach(name death descriptors loss nth start)
    arrayd_test(faults_${name} SOURCES ${name}.c LIBRARIES fault_fixture)
endforeach()
if(TARGET backend_opencl)
    arrayd_test(faults_opencl SOURCES opencl.c LIBRARIES fault_fixture LABELS opencl)
endif()
