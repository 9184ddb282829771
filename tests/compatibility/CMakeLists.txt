# An interpreter that was built without a sanitizer cannot load an extension that needs one.
if(NOT TARGET python_core OR ARRAYD_SANITIZE)
    return()
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME compatibility COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(compatibility PROPERTIES LABELS "python;cpu" TIMEOUT 600
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;${ONE_BLAS_THREAD}")
