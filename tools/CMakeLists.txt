add_executable(reference reference.c)
set_target_properties(reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(reference PRIVATE proto)

if(ARRAYD_TESTS)
    add_test(NAME reference_is_current
        COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:reference>
                ${PROJECT_SOURCE_DIR}/docs/operations.md)
    add_test(NAME reference_has_whole_rows
        COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/whole_rows.awk
                ${PROJECT_SOURCE_DIR}/docs/operations.md)
endif()
