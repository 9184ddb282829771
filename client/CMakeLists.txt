# For programs in this tree that need more than arrayd.h. Link it directly, or the shared library.
add_library(client_core OBJECT
    src/array.c src/chain.c src/connection.c src/create.c src/devices.c src/footprint.c src/fork.c
    src/format.c src/handles.c src/hello.c src/inspect.c src/locate.c src/npy.c src/npy_header.c
    src/operations.c src/platform_linux.c src/print.c src/private.c src/read.c src/release.c
    src/replacement.c src/reply.c src/request.c src/scope.c src/session.c src/slate.c src/spawn.c
    src/npy_literal.c src/npy_type.c
    src/manipulation.c src/sorting.c src/statistics.c
    src/channel.c src/copiers.c src/transfer.c src/transport.c src/window.c
    src/connection_io.c src/connection_wait.c
    src/channel_tls.c src/dial.c src/landing.c src/token.c
    src/progress.c src/progress_bar.c src/pump.c src/companion.c src/ssh.c
    src/farewell.c src/recovery.c src/rejoin.c src/renewal.c
    src/fft.c src/linalg.c src/matrices.c
    src/composed.c src/indexing.c src/invocation.c src/published.c)
set_source_files_properties(src/platform_linux.c PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
target_include_directories(client_core PUBLIC include)
target_link_libraries(client_core PUBLIC proto tls ${CMAKE_DL_LIBS})

add_library(arrayd_client SHARED)
set_target_properties(arrayd_client PROPERTIES
    OUTPUT_NAME arrayd EXPORT_NAME arrayd
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(arrayd_client PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(arrayd_client PRIVATE client_core)
# A thread that exits ends its scopes through this library, so dlclose must not unload it.
target_link_options(arrayd_client PRIVATE
    LINKER:-z,nodelete LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

if(SKBUILD AND NOT ARRAYD_DAEMON)
    return()
endif()
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncurses)
# Its feature macros would override ours.
set_target_properties(PkgConfig::NCURSES PROPERTIES INTERFACE_COMPILE_OPTIONS "")
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(commands OBJECT ${cli_sources})
target_link_libraries(commands PUBLIC client_core PkgConfig::NCURSES)
add_executable(arrayctl cli/main.c)
target_link_libraries(arrayctl PRIVATE commands client_core)
