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

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# The interpreter has no sanitizer of its own, and AddressSanitizer's runtime must come first. It
# looks for C++'s when it starts. Python leaks by design; local_daemon.py checks the daemon again.
if(ARRAYD_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(SANITIZED_PYTHON "LD_PRELOAD=set:${runtime} libstdc++.so.6" PYTHONMALLOC=set:malloc
        ASAN_OPTIONS=string_append::detect_leaks=0)
endif()

# arrayd_pytest(NAME BACKEND SECONDS [ARGUMENT...]) runs pytest in the current folder, with the
# variables in the list `environment`, unless a sanitizer is in the way.
function(arrayd_pytest name backend seconds)
    if(ARRAYD_SANITIZE AND NOT (SANITIZED_PYTHON AND backend STREQUAL cpu))
        return()
    elseif(ARRAYD_SANITIZE)
        set(capture --capture=sys) # or a report would be lost with the process
    endif()
    add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${capture} ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS "python;${backend}" COST 50 TIMEOUT ${seconds}
        ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${SANITIZED_PYTHON}")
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
