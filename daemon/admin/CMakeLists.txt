pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

add_library(daemon_admin STATIC
    accounts.c config.c config_file.c exposure.c folders.c log.c overrides.c processors.c quantity.c
    reload.c settings.c token_file.c tokens.c)
target_link_libraries(daemon_admin PUBLIC
    proto tls PkgConfig::UV PkgConfig::CRYPTO)

if(TARGET PkgConfig::SYSTEMD)
    target_sources(daemon_admin PRIVATE supervisor_systemd.c)
    target_link_libraries(daemon_admin PRIVATE PkgConfig::SYSTEMD)
else()
    target_sources(daemon_admin PRIVATE supervisor_none.c)
endif()
