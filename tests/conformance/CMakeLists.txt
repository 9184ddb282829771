arrayd_test(conformance MANUAL SOURCES calls.c checks.c runner.c LIBRARIES harness)

function(conformance_tests backend device cost)
    file(GLOB groups CONFIGURE_DEPENDS groups/*.py)
    foreach(file IN LISTS groups)
        cmake_path(GET file STEM group)
        add_test(NAME conformance_${backend}_${group}
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                    --build ${PROJECT_BINARY_DIR} ${group})
        set_tests_properties(conformance_${backend}_${group} PROPERTIES
            LABELS "conformance;${backend}" COST ${cost} TIMEOUT 900
            ENVIRONMENT "ARRAYD_TEST_DEVICE=${device};${ONE_BLAS_THREAD}")
    endforeach()
endfunction()

conformance_tests(cpu cpu 1)
if(ARRAYD_OPENCL)
    conformance_tests(opencl opencl:0 10)
    foreach(group faults large products programs)
        set_tests_properties(conformance_opencl_${group} PROPERTIES DEPENDS backend_opencl)
    endforeach()

    # These find the interpreting kernel in PoCL's cache, and compile next to nothing else.
    foreach(group programs reductions)
        add_test(NAME conformance_opencl_interpreted_${group}
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                    --build ${PROJECT_BINARY_DIR} ${group})
        set_tests_properties(conformance_opencl_interpreted_${group} PROPERTIES
            LABELS "conformance;opencl" DEPENDS interpreter TIMEOUT 900 ENVIRONMENT
            "ARRAYD_TEST_DEVICE=opencl:0;ARRAYD_TEST_KERNELS=interpreted;${ONE_BLAS_THREAD}")
    endforeach()
endif()
