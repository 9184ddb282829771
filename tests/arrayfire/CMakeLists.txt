# An interpreter that was built without a sanitizer cannot load a library that needs one.
if(ARRAYD_SANITIZE)
    return()
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(arrayfire_test backend)
    add_test(NAME arrayfire_${backend}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(arrayfire_${backend} PROPERTIES LABELS "python;${backend}" TIMEOUT 600
        ENVIRONMENT "AF_PATH=${PROJECT_BINARY_DIR}/lib/arrayd/arrayfire;${ONE_BLAS_THREAD}")
endfunction()

arrayfire_test(cpu --device cpu)
if(ARRAYD_OPENCL)
    arrayfire_test(opencl --device opencl:0 -m every_backend)
endif()
