# What `cmake --install` does. The folders under the prefix are fixed: the library finds the daemon,
# and the daemon its modules, by their relative places. Only the units name the prefix, so the tree
# can be moved. Every file is in a component, and packages/debian/rules makes a package of each.
include(CMakePackageConfigHelpers)

install(TARGETS arrayd_client EXPORT arrayd
    LIBRARY DESTINATION lib COMPONENT library NAMELINK_COMPONENT development
    INCLUDES DESTINATION include)

file(GLOB headers CONFIGURE_DEPENDS client/include/*.h)
install(FILES ${headers} DESTINATION include COMPONENT development)
install(DIRECTORY proto/arrayd DESTINATION include COMPONENT development)

configure_file(client/arrayd.pc.in arrayd.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/arrayd.pc DESTINATION lib/pkgconfig COMPONENT development)

# The library's interface needs no other package, so the exported target is the whole file.
install(EXPORT arrayd NAMESPACE arrayd:: FILE arraydConfig.cmake DESTINATION lib/cmake/arrayd
    COMPONENT development)
write_basic_package_version_file(arraydConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/arraydConfigVersion.cmake DESTINATION lib/cmake/arrayd
    COMPONENT development)

function(install_program name component)
    install(TARGETS ${name} DESTINATION bin COMPONENT ${component})
    install(FILES packages/completion.sh DESTINATION share/bash-completion/completions
        RENAME ${name} COMPONENT ${component})
endfunction()

install_program(arrayctl client)
install(DIRECTORY docs/ DESTINATION share/doc/arrayd COMPONENT client)
install(FILES LICENSE DESTINATION share/doc/arrayd COMPONENT client)
if(NOT ARRAYD_SANITIZE) # such programs may not start without the tests' precautions
    add_subdirectory(man)
endif()

if(ARRAYD_DAEMON)
    install_program(arrayd daemon)
    install(TARGETS backend_cpu DESTINATION lib/arrayd COMPONENT daemon)
    add_subdirectory(systemd)
endif()
foreach(backend cuda opencl)
    if(TARGET backend_${backend})
        install(TARGETS backend_${backend} DESTINATION lib/arrayd COMPONENT ${backend})
    endif()
endforeach()
