pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

arrayd_backend(cpu accumulator.c backend.c blas_core.c crew.c executor.c gemm.c host.c
               interpreter.c interpreter_runs.c memory.c plan.c runs.c shortcuts.c tiling.c
               transfer.c loops/choose.c)
target_link_libraries(backend_cpu PRIVATE PkgConfig::OPENBLAS)
target_sources(backend_cpu PRIVATE
    routines/keys.c routines/radix.c routines/scan.c routines/scatter.c routines/sort.c)
set_source_files_properties(routines/keys.c routines/scan.c PROPERTIES COMPILE_OPTIONS -O3)

# 3.3.9 lets FFTW work on our threads. Its threads libraries have no pkg-config files.
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3>=3.3.9 fftw3f>=3.3.9)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
target_sources(backend_cpu PRIVATE library/fourier.c library/lapack.c library/matrices.c)
target_link_directories(backend_cpu PRIVATE ${FFTW_LIBRARY_DIRS})
target_link_libraries(backend_cpu PRIVATE
    PkgConfig::LAPACKE fftw3_threads fftw3f_threads PkgConfig::FFTW)
# Sanitizers make the loops this much slower, and a slice of work should still be short.
if(ARRAYD_SANITIZE)
    target_compile_definitions(backend_cpu PRIVATE SLOWDOWN=64)
else()
    target_compile_definitions(backend_cpu PRIVATE SLOWDOWN=1)
endif()

# Adds the loops for one instruction set. Nothing reads errno or the floating-point flags, and
# saying so lets square roots and comparisons vectorise without changing a result.
function(cpu_loops name)
    cmake_parse_arguments(LOOPS "" "" "SOURCES;OPTIONS" ${ARGN})
    add_library(cpu_loops_${name} OBJECT ${LOOPS_SOURCES})
    target_link_libraries(cpu_loops_${name} PRIVATE proto)
    target_compile_options(cpu_loops_${name} PRIVATE
        -fno-math-errno -fno-trapping-math -fno-strict-aliasing ${LOOPS_OPTIONS})
    # Later releases vectorise at -O2 unasked, and asking would make them expand the tails too.
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
        target_compile_options(cpu_loops_${name} PRIVATE -ftree-vectorize)
    endif()
    target_link_libraries(backend_cpu PRIVATE cpu_loops_${name})
endfunction()

set(portable_loops loops/maps.c loops/moves.c loops/reductions.c)
cpu_loops(baseline SOURCES ${portable_loops})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
    # No -mfma here: with it GCC fuses complex products even under -ffp-contract=off.
    cpu_loops(avx2 SOURCES ${portable_loops} OPTIONS -mavx2)
    cpu_loops(intrinsics SOURCES loops/intrinsics_avx2.c OPTIONS -mavx2 -mfma -mf16c)
    target_link_libraries(cpu_loops_intrinsics PRIVATE PkgConfig::SLEEF)
    cpu_loops(avx512 SOURCES loops/maps_avx512.c
              OPTIONS -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)
    target_link_libraries(cpu_loops_avx512 PRIVATE PkgConfig::SLEEF)
    target_link_libraries(backend_cpu PRIVATE PkgConfig::SLEEF)
endif()
