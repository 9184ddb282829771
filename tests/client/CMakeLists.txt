add_library(client_fixture STATIC fixture.c mock.c)
target_link_libraries(client_fixture PUBLIC harness)

foreach(name algebra arrayctl calls fork indexing lifetimes npy print shapes transfers)
    arrayd_test(client_${name} SOURCES ${name}.c LIBRARIES client_fixture)
endforeach()
foreach(name resume stream threads)
    arrayd_test(client_${name} SOURCES ${name}.c LIBRARIES client_fixture LABELS threads)
endforeach()

arrayd_test(client_private SOURCES private.c LIBRARIES client_fixture ${CMAKE_DL_LIBS})

# The linker can redirect only the calls of code that it links in.
arrayd_test(client_allocation SOURCES allocation.c LIBRARIES client_core client_fixture)
target_link_options(test_client_allocation PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    arrayd_test(client_cplusplus SOURCES cplusplus.cpp LIBRARIES harness)
    set_target_properties(test_client_cplusplus PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
endif()
