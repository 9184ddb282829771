# Only the headers are used here: openssl.c loads the library.
pkg_check_modules(SSL REQUIRED IMPORTED_TARGET GLOBAL libssl>=3 libcrypto)

add_library(tls STATIC key.c openssl.c stream.c)
target_include_directories(tls SYSTEM PRIVATE ${SSL_INCLUDE_DIRS})
target_link_libraries(tls PUBLIC proto ${CMAKE_DL_LIBS})
