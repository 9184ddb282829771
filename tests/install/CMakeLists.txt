# Programs that were built with a sanitizer cannot serve one that was not.
if(ARRAYD_SANITIZE)
    return()
endif()

# One run for all, since installing writes in the build tree. test_wheel.py compiles everything
# again, and is left to `./run package --check`.
set(files test_client_only.py test_completion.py test_installation.py test_moved.py)
if(TARGET PkgConfig::SYSTEMD)
    list(APPEND files test_debian.py test_systemd.py)
endif()
add_test(NAME install
    COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider --build ${PROJECT_BINARY_DIR}
            ${files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(install PROPERTIES COST 15 TIMEOUT 600)
