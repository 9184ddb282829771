# A small request passes through some hundred short functions in many files, so the daemon is
# optimised as a whole. Its libraries keep ordinary code too, which links faster into all else.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT ARRAYD_SANITIZE)
    set(WHOLE_PROGRAM_WORKS ON)
    add_link_options($<IF:$<BOOL:$<TARGET_PROPERTY:WHOLE_PROGRAM>>,-flto=auto,-fno-lto>)
endif()

function(optimise_as_a_whole program)
    if(WHOLE_PROGRAM_WORKS)
        set_target_properties(${program} PROPERTIES WHOLE_PROGRAM ON)
        foreach(target ${program} ${ARGN})
            target_compile_options(${target} PRIVATE -flto -ffat-lto-objects -O3)
        endforeach()
    endif()
endfunction()
