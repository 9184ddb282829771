set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

foreach(program measure first_result grow)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE arrayd_client)
endforeach()

add_executable(echo echo.c)
target_link_libraries(echo PRIVATE Threads::Threads)

add_executable(stream stream.c bare.c)
target_link_libraries(stream PRIVATE arrayd_client PkgConfig::SSL)

if(ARRAYD_CUDA)
    find_package(CUDAToolkit QUIET)
endif()
if(TARGET CUDA::cudart)
    add_executable(cuda_copy cuda_copy.c)
    target_include_directories(cuda_copy SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(cuda_copy PRIVATE ${CUDA_cudart_LIBRARY})
endif()
