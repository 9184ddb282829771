find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_Development.Module_FOUND)
    if(SKBUILD)
        message(FATAL_ERROR "The package needs Python's headers, such as Debian's python3-dev")
    endif()
    message(NOTICE "The headers of Python 3.11 or later were not found: building no Python package")
    return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/arrayd)

add_library(python_core MODULE
    src/call.c src/elementwise.c src/host.c src/index.c src/module.c src/numpy.c src/object.c
    src/operand.c src/published.c src/session.c src/wait.c)
set_target_properties(python_core PROPERTIES
    PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(python_core PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(python_core PRIVATE client_core Python3::Module)
# A program may also load libarrayd, whose functions must not stand in for these.
target_link_options(python_core PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

file(GLOB sources CONFIGURE_DEPENDS arrayd/*.py arrayd/*.pyi arrayd/py.typed)
foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    add_custom_command(OUTPUT ${package}/${name} DEPENDS ${source}
        COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package}/${name})
    list(APPEND copies ${package}/${name})
endforeach()
add_custom_target(python ALL DEPENDS ${copies})
add_dependencies(python python_core)

# The extension looks for its private daemon in bin/, and that finds its backends in ../lib/.
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
if(SKBUILD)
    install(TARGETS python_core DESTINATION arrayd COMPONENT python)
endif()
if(SKBUILD AND ARRAYD_DAEMON)
    foreach(program arrayd arrayctl)
        install(TARGETS ${program} DESTINATION arrayd/bin COMPONENT python)
        install(PROGRAMS ${PROJECT_SOURCE_DIR}/packages/wheel/launcher.py RENAME ${program}
            DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
    endforeach()
    foreach(backend cpu cuda opencl)
        if(TARGET backend_${backend})
            install(TARGETS backend_${backend} DESTINATION arrayd/lib/arrayd COMPONENT python)
        endif()
    endforeach()
endif()
