# For a sanitizer's daemon, main.py has --daemon-build.
if(NOT TARGET python_core OR ARRAYD_SANITIZE)
    return()
endif()

arrayd_test(soak_client MANUAL SOURCES client.c LIBRARIES harness m)

add_test(NAME soak_gauges COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_gauges.py)
add_test(NAME soak COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/main.py
    --build ${PROJECT_BINARY_DIR} --minutes 0.1 --clients 20)
set_tests_properties(soak PROPERTIES LABELS "python;cpu" TIMEOUT 600)
