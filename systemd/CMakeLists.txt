install(FILES arrayd.conf DESTINATION share/arrayd)
if(NOT TARGET PkgConfig::SYSTEMD)
    message(NOTICE "Building without libsystemd: no units will be installed")
    return()
endif()

install(FILES arrayd.socket arrayd-containers.socket arrayd-tls.socket arrayd-nvidia.service
    DESTINATION lib/systemd/system)
install_configured(arrayd.service.in lib/systemd/system)
install(FILES user/arrayd.socket DESTINATION lib/systemd/user)
install_configured(user/arrayd.service.in lib/systemd/user)
install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME arrayd.conf)
