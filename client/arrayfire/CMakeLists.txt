# ArrayFire's C interface. It has a folder of its own, so that it never hides a real ArrayFire.
set(folder lib/arrayd/arrayfire/lib)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(arrayfire SHARED ${sources})
set_target_properties(arrayfire PROPERTIES
    OUTPUT_NAME af SOVERSION 3
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    INSTALL_RPATH $ORIGIN/../../..)
target_include_directories(arrayfire PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(arrayfire PRIVATE arrayd_client Threads::Threads m)
# A thread that exits drops its random engine through this library, so dlclose must not unload it.
target_link_options(arrayfire PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
install(TARGETS arrayfire DESTINATION ${folder} COMPONENT client)
