add_subdirectory(admin)

foreach(name fairness listening memory numbers pinning quiet slicing views waking)
    arrayd_test(${name} SOURCES ${name}.c LIBRARIES daemon_core harness)
endforeach()
arrayd_test(counts SOURCES counts.c ${PROJECT_SOURCE_DIR}/client/src/handles.c
    LIBRARIES daemon_core harness)
arrayd_test(wire SOURCES wire.c ${PROJECT_SOURCE_DIR}/client/src/reply.c
    LIBRARIES daemon_core harness)
set_tests_properties(pinning waking PROPERTIES LABELS threads)
