add_library(tls_fixture STATIC fixture.c peer.c)
target_link_libraries(tls_fixture PUBLIC harness PkgConfig::SSL)

foreach(name daemon refusals token_files)
    arrayd_test(tls_${name} SOURCES ${name}.c LIBRARIES tls_fixture)
endforeach()
arrayd_test(tls_sessions SOURCES sessions.c LIBRARIES tls_fixture LABELS threads)

# The linker can redirect only the calls of code that it links in.
arrayd_test(tls_hosts SOURCES hosts.c LIBRARIES client_core tls_fixture)
target_link_options(test_tls_hosts PRIVATE LINKER:--wrap=getaddrinfo,--wrap=freeaddrinfo)
