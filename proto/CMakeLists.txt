file(GLOB compositions CONFIGURE_DEPENDS compose/*.c)
add_library(proto STATIC
    address.c backlog.c call_decode.c call_encode.c dtype.c error.c layout.c number.c op.c routine.c
    rules.c rules_create.c rules_elementwise.c rules_index.c rules_reduce.c rules_view.c
    lines.c spin.c text.c wire_read.c wire_short.c wire_write.c ${compositions})
target_include_directories(proto PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(proto PUBLIC PkgConfig::MSGPACK Threads::Threads m)
