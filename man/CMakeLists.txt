set(fill ${CMAKE_CURRENT_SOURCE_DIR}/fill.cmake)

function(manual_page name section program component)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.${section})
    set(template ${CMAKE_CURRENT_SOURCE_DIR}/${name}.${section}.in)
    add_custom_command(OUTPUT ${page} DEPENDS ${program} ${template} ${fill} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DINPUT=${template}
                -DOUTPUT=${page} -DVERSION=${PROJECT_VERSION} -P ${fill})
    install(FILES ${page} DESTINATION share/man/man${section} COMPONENT ${component})
    set(pages ${pages} ${page} PARENT_SCOPE)
endfunction()

manual_page(arrayctl 1 arrayctl client)
if(ARRAYD_DAEMON)
    manual_page(arrayd.conf 5 arrayd daemon)
    manual_page(arrayd 8 arrayd daemon)
endif()
add_custom_target(manual ALL DEPENDS ${pages})

if(ARRAYD_TESTS)
    add_test(NAME settings_page_is_current
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:arrayd> -DCHECK=ON
                -DINPUT=${PROJECT_SOURCE_DIR}/docs/configuration.md -P ${fill})
endif()
