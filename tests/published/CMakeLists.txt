add_library(published_fixture STATIC fixture.c)
target_link_libraries(published_fixture PUBLIC daemon_fixture)

foreach(name files names owners uids)
    arrayd_test(published_${name} SOURCES ${name}.c LIBRARIES published_fixture)
endforeach()
arrayd_test(published_crashes SOURCES crashes.c LIBRARIES published_fixture LABELS threads)
arrayd_test(published_copies SOURCES copies.c LIBRARIES published_fixture)

if(TARGET backend_opencl)
    add_test(NAME published_copies_opencl COMMAND test_published_copies)
    set_tests_properties(published_copies_opencl PROPERTIES LABELS opencl TIMEOUT 600 ENVIRONMENT
        "ARRAYD_TEST_DEVICE=opencl:0;ARRAYD_TEST_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endif()
