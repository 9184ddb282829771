if (NOT ARRAYD_CUDA AND NOT ARRAYD_OPENCL)
    return()
endif()
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB embedded CONFIGURE_DEPENDS scalar/*.h scalar/*.inc skeleton/*.h skeleton/*.inc
     routines/device/*.h interpreter/device/*.h)
add_custom_command(OUTPUT embedded.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded.c "-DFILES=${embedded}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)

add_library(kernel STATIC arguments.c cache.c disk.c runner.c schedule.c source.c
            source_program.c stages.c survey.c tailor.c
            routines/job.c routines/scan.c routines/scatter.c routines/sort.c
            ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_sources(kernel PRIVATE recipe.c stock.c stock_entries.c
               interpreter/input.c interpreter/listing.c interpreter/text.c)
target_link_libraries(kernel PUBLIC proto Threads::Threads PRIVATE PkgConfig::XXHASH)
