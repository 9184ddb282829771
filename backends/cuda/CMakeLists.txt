# 12.8 brought cudaLibraryLoadData, which runs NVRTC's output without linking the driver.
find_package(CUDAToolkit 12.8 QUIET)
if(NOT TARGET CUDA::cudart OR NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::cublas
   OR NOT TARGET CUDA::cusolver OR NOT TARGET CUDA::cufft)
    message(STATUS "No CUDA toolkit of 12.8 or later: the CUDA backend is left out")
    return()
endif()

# Machine code for the oldest cards that the toolkit knows, for Ampere and for Hopper. Drivers
# compile the last for later cards. Each entry adds ten seconds to the build.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    if(CUDAToolkit_VERSION VERSION_LESS 13)
        set(CMAKE_CUDA_ARCHITECTURES 70-real 80-real 90)
    endif()
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)

# The project's own options are not nvcc's.
add_library(cuda_radix OBJECT courier_kernel.cu radix.cu)
set_target_properties(cuda_radix PROPERTIES
    COMPILE_OPTIONS "" COMPILE_DEFINITIONS CCCL_DISABLE_NVTX CUDA_VISIBILITY_PRESET hidden)
target_include_directories(cuda_radix PRIVATE ${PROJECT_SOURCE_DIR})

# By path: CMake's own targets would also link the driver.
add_library(cuda_compiler STATIC compiler.c)
target_include_directories(cuda_compiler SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_compiler PUBLIC proto ${CUDA_nvrtc_LIBRARY})

arrayd_backend(cuda courier.c cuda.c gemm.c pinning.c program.c)
target_link_libraries(backend_cuda PRIVATE
    kernel cuda_compiler cuda_radix ${CUDA_cudart_LIBRARY} ${CUDA_cublas_LIBRARY})
# The toolkit is seldom on the loader's path, though CMake takes it to be.
cmake_path(GET CUDA_cudart_LIBRARY PARENT_PATH toolkit_libraries)
set_target_properties(backend_cuda PROPERTIES INSTALL_RPATH ${toolkit_libraries})

# For any other card, or another NVRTC, the daemon compiles the interpreter at its first start.
set(ARRAYD_INTERPRETER_ARCHITECTURES 80 90
    CACHE STRING "The cards for which the interpreting kernel is built ahead, such as 90 for sm_90")
add_executable(cuda_prebuild prebuild.c)
set_target_properties(cuda_prebuild PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cuda_prebuild PRIVATE kernel cuda_compiler)
# The text changes far less often than the tool, and each compilation takes five seconds.
add_custom_command(OUTPUT interpreter.txt COMMAND cuda_prebuild interpreter.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different interpreter.new interpreter.txt
    DEPENDS cuda_prebuild)
foreach(architecture IN LISTS ARRAYD_INTERPRETER_ARCHITECTURES)
    set(prebuilt ${CMAKE_CURRENT_BINARY_DIR}/prebuilt_${architecture}.c)
    add_custom_command(OUTPUT ${prebuilt} COMMAND cuda_prebuild ${prebuilt} ${architecture}
                       DEPENDS interpreter.txt prebuild.c)
    target_sources(backend_cuda PRIVATE ${prebuilt})
    string(APPEND declarations "extern const struct prebuilt prebuilt_${architecture};\n")
    string(APPEND addresses "&prebuilt_${architecture}, ")
endforeach()
file(CONFIGURE OUTPUT prebuilt.c CONTENT [[#include "backends/cuda/prebuilt.h"
${declarations}const struct prebuilt *const prebuilt_interpreters[] = {${addresses}NULL};
]])
target_sources(backend_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prebuilt.c)

add_library(cuda_matrices OBJECT library/convert.cu library/deep.cu library/screen.cu library/small.cu
            library/small_lu.cu)
set_target_properties(cuda_matrices PROPERTIES
    COMPILE_OPTIONS --fmad=false CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_include_directories(cuda_matrices PRIVATE ${PROJECT_SOURCE_DIR})
target_sources(backend_cuda PRIVATE library/call.c library/eigen.c library/factorisations.c
               library/fourier.c library/library.c library/svd.c)
target_link_libraries(backend_cuda PRIVATE
    cuda_matrices ${CUDA_cusolver_LIBRARY} ${CUDA_cufft_LIBRARY})
