add_subdirectory(admin)

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS device/*.c graph/*.c memory/*.c net/*.c published/*.c
    session/*.c)
add_library(daemon_core STATIC ${sources})
target_link_libraries(daemon_core PUBLIC daemon_admin proto PkgConfig::XXHASH ${CMAKE_DL_LIBS})

add_executable(arrayd main.c)
target_link_libraries(arrayd PRIVATE daemon_core)
optimise_as_a_whole(arrayd daemon_core proto)
