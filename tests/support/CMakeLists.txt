add_library(harness STATIC checks.c daemon.c files.c notation.c process.c raw.c)
target_link_libraries(harness PUBLIC arrayd_client proto PkgConfig::CMOCKA)
string(COMPARE NOTEQUAL "${ARRAYD_SANITIZE}" "" is_sanitized)
target_compile_definitions(harness PUBLIC IS_SANITIZED=${is_sanitized})

# What tests run rather than link. Which backends exist depends on the machine.
foreach(target arrayd arrayctl backend_cpu backend_opencl backend_cuda)
    if(TARGET ${target})
        add_dependencies(harness ${target})
    endif()
endforeach()
