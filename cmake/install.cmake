# What `cmake --install` does. The folders under the prefix are fixed: the library finds the daemon,
# and the daemon its modules, by their relative places.

# Installs NAME.in as NAME. The prefix is filled in only then, since --prefix may change it.
function(install_configured template destination)
    cmake_path(REMOVE_EXTENSION template LAST_ONLY OUTPUT_VARIABLE name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/configured/${name})
    install(CODE "
        set(PROJECT_VERSION ${PROJECT_VERSION})
        configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/${template}\" \"${output}\" @ONLY)")
    install(FILES ${output} DESTINATION ${destination})
endfunction()

install(TARGETS arrayctl DESTINATION bin)
install(TARGETS arrayd_client DESTINATION lib)
foreach(backend cpu cuda opencl)
    if(TARGET backend_${backend})
        # The CUDA toolkit is seldom on the loader's path.
        set_target_properties(backend_${backend} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
        install(TARGETS backend_${backend} DESTINATION lib/arrayd)
    endif()
endforeach()

file(GLOB headers CONFIGURE_DEPENDS client/include/*.h)
install(FILES ${headers} DESTINATION include)
install(DIRECTORY proto/arrayd DESTINATION include)
install_configured(client/arrayd.pc.in lib/pkgconfig)
install(DIRECTORY docs/ DESTINATION share/doc/arrayd)
install(FILES LICENSE DESTINATION share/doc/arrayd)

if(NOT ARRAYD_SANITIZE) # such programs may not start without the tests' precautions
    add_subdirectory(man)
endif()
if(ARRAYD_DAEMON)
    install(TARGETS arrayd DESTINATION bin)
    add_subdirectory(systemd)
endif()
