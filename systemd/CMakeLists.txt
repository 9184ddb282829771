set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME daemon)

# Installs NAME.in as NAME. The prefix is filled in only then, since --prefix may change it.
function(install_configured template destination)
    cmake_path(REMOVE_EXTENSION template LAST_ONLY OUTPUT_VARIABLE name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/configured/${name})
    install(CODE
        "configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/${template}\" \"${output}\" @ONLY)")
    install(FILES ${output} DESTINATION ${destination})
endfunction()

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
