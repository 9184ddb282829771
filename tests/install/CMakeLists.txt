# Programs that were built with a sanitizer cannot serve one that was not.
if(ARRAYD_SANITIZE)
    return()
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(files test_client_only.py test_installation.py)
if(TARGET PkgConfig::SYSTEMD)
    list(APPEND files test_systemd.py)
endif()
add_test(NAME install
    COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider --build ${PROJECT_BINARY_DIR}
            ${files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(install PROPERTIES TIMEOUT 600)
