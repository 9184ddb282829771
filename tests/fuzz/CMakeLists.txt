if(ARRAYD_SANITIZE MATCHES thread) # which would build these and not run them
    return()
endif()

if(ARRAYD_SANITIZE MATCHES fuzzer)
    # Counting the turns of the inner loops would take most of the time, and guide nothing.
    foreach(loops baseline avx2 intrinsics avx512)
        if(TARGET cpu_loops_${loops})
            target_compile_options(cpu_loops_${loops} PRIVATE -fno-sanitize=fuzzer-no-link)
        endif()
    endforeach()
    # Comparisons guide the parsers' inputs, whose bytes they are about, but not a session's.
    foreach(target daemon_core backend_cpu)
        target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endforeach()
endif()

# In a tree for libFuzzer, tests/bin/test_fuzz_NAME explores. In any other it replays its seeds.
if(ARRAYD_SANITIZE MATCHES fuzzer)
    add_library(fuzz_driver OBJECT fuzz.c libfuzzer.c)
    target_link_options(fuzz_driver PUBLIC -fsanitize=fuzzer)
    foreach(target fuzz_driver harness)
        target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
    endforeach()
    set(manual MANUAL)
else()
    add_library(fuzz_driver OBJECT fuzz.c replay.c)
endif()
target_link_libraries(fuzz_driver PUBLIC harness)

add_custom_target(fuzzers)
function(fuzz_target name)
    arrayd_test(fuzz_${name} ${manual} ${ARGN} fuzz_driver)
    add_dependencies(fuzzers test_fuzz_${name})
    if(manual) # so that coverage is that of the product
        target_compile_options(test_fuzz_${name} PRIVATE -fno-sanitize=fuzzer-no-link)
    endif()
endfunction()

file(GLOB session_sources CONFIGURE_DEPENDS session/*.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/daemon/main.c PROPERTIES
    COMPILE_DEFINITIONS main=daemon_main)
fuzz_target(session SOURCES ${session_sources} ${PROJECT_SOURCE_DIR}/daemon/main.c
    LIBRARIES daemon_core)
target_link_options(test_fuzz_session PRIVATE
    LINKER:--wrap=device_start,--wrap=job_run_slice,--wrap=signalfd)

fuzz_target(messages SOURCES messages.c LIBRARIES)
fuzz_target(addresses SOURCES addresses.c LIBRARIES)
fuzz_target(config SOURCES config.c LIBRARIES daemon_admin)

add_library(fuzz_script OBJECT script.c)
target_link_libraries(fuzz_script PUBLIC harness)
target_link_options(fuzz_script PUBLIC LINKER:--wrap=dial,--wrap=patience_poll
    LINKER:--wrap=transport_connect,--wrap=transport_send,--wrap=transport_receive)
fuzz_target(replies SOURCES replies.c LIBRARIES client_core fuzz_script)
fuzz_target(arrayctl SOURCES arrayctl.c LIBRARIES commands client_core fuzz_script)
fuzz_target(npy SOURCES npy.c LIBRARIES client_core fuzz_script)
