add_library(daemon_fixture STATIC fixture.c workload.c)
target_link_libraries(daemon_fixture PUBLIC harness)
target_compile_definitions(daemon_fixture PRIVATE $<TARGET_PROPERTY:backend_cpu,COMPILE_DEFINITIONS>)

foreach(name access arguments clients errors lifecycle memory messages planner scheduling sharing
        threads uploads)
    arrayd_test(daemon_${name} SOURCES ${name}.c LIBRARIES daemon_fixture)
endforeach()
set_tests_properties(daemon_clients daemon_scheduling daemon_sharing daemon_threads
    PROPERTIES LABELS threads)

foreach(name devices placement reload resume slate)
    arrayd_test(daemon_${name} SOURCES ${name}.c LIBRARIES daemon_fixture LABELS threads)
endforeach()
set_tests_properties(daemon_devices PROPERTIES ENVIRONMENT ARRAYD_TEST_DEVICE=cpu:1)

foreach(name connections control idle metrics top)
    arrayd_test(daemon_${name} SOURCES ${name}.c LIBRARIES daemon_fixture)
endforeach()
find_program(PROMTOOL promtool HINTS ${PROJECT_SOURCE_DIR}/.venv/bin)
if(PROMTOOL)
    set_tests_properties(daemon_metrics PROPERTIES ENVIRONMENT PROMTOOL=${PROMTOOL})
endif()

if(TARGET backend_opencl)
    foreach(name clients devices lifecycle memory scheduling sharing uploads)
        add_test(NAME daemon_${name}_opencl COMMAND test_daemon_${name})
        set_tests_properties(daemon_${name}_opencl PROPERTIES LABELS opencl TIMEOUT 600 ENVIRONMENT
            "ARRAYD_TEST_DEVICE=opencl:0;ARRAYD_TEST_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
    endforeach()
endif()
