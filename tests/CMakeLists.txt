pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# NumPy's BLAS threads spin while they wait for each other, and other tests have the other cores.
set(ONE_BLAS_THREAD OPENBLAS_NUM_THREADS=1)

# arrayd_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...] [MANUAL]) builds tests/bin/test_NAME
# and, unless MANUAL, registers it. Tests labelled `threads` also run under ThreadSanitizer.
function(arrayd_test name)
    cmake_parse_arguments(TEST "MANUAL" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
    add_executable(test_${name} ${TEST_SOURCES})
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} proto PkgConfig::CMOCKA)
    if(NOT TEST_MANUAL)
        add_test(NAME ${name} COMMAND test_${name})
        set_tests_properties(${name} PROPERTIES
            LABELS "${TEST_LABELS}" TIMEOUT 600 SKIP_RETURN_CODE 77)
    endif()
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(backend)
add_subdirectory(client)
add_subdirectory(daemon)
add_subdirectory(tls)
add_subdirectory(published)
add_subdirectory(faults)
add_subdirectory(conformance)
add_subdirectory(fuzz)
add_subdirectory(examples)
add_subdirectory(install)
add_subdirectory(python)
add_subdirectory(arrayfire)
add_subdirectory(soak)
add_subdirectory(compatibility)
