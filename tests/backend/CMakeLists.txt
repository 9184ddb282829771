# The contract of backend.h and program.h. The binary takes the module to test as its argument.
arrayd_test(backend MANUAL LIBRARIES ${CMAKE_DL_LIBS}
            SOURCES fixture.c gathers.c main.c maps.c memory.c products.c reductions.c values.c)
target_sources(test_backend PRIVATE folds.c positions.c scans.c scatters.c sorts.c trial.c)

function(backend_test name module)
    add_dependencies(test_backend ${module})
    add_test(NAME ${name} COMMAND test_backend $<TARGET_FILE:${module}> ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

backend_test(backend_cpu backend_cpu)
# Without the test of 2^31 points, which takes a minute under ThreadSanitizer.
backend_test(backend_cpu_baseline backend_cpu points_are_counted_in_64_bits)
set_tests_properties(backend_cpu_baseline PROPERTIES
    ENVIRONMENT ARRAYD_CPU_SIMD=baseline LABELS threads)
backend_test(backend_cpu_avx2 backend_cpu points_are_counted_in_64_bits)
set_tests_properties(backend_cpu_avx2 PROPERTIES ENVIRONMENT ARRAYD_CPU_SIMD=avx2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
    arrayd_test(blas_core LIBRARIES PkgConfig::OPENBLAS
                SOURCES blas_core.c ${PROJECT_SOURCE_DIR}/backends/cpu/blas_core.c)
    set_tests_properties(blas_core PROPERTIES ENVIRONMENT OPENBLAS_CORETYPE=Prescott)
endif()
if(TARGET backend_opencl)
    backend_test(backend_opencl backend_opencl)
    # It goes first. Other tests of products wait for it, and find CLBlast in PoCL's cache.
    set_tests_properties(backend_opencl PROPERTIES COST 100)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gpu/CMakeLists.txt)
    add_subdirectory(gpu)
endif()
add_subdirectory(library)

# The plain loops that check results would take most of the time. The modules stay instrumented.
if(ARRAYD_SANITIZE)
    foreach(checker test_backend test_library)
        target_compile_options(${checker} PRIVATE -fno-sanitize=all -O2)
    endforeach()
endif()
