if(NOT TARGET kernel)
    return()
endif()

add_library(gpu_test_support STATIC builder.c layouts.c)
target_link_libraries(gpu_test_support PUBLIC kernel PkgConfig::CMOCKA)

arrayd_test(kernel_schedule SOURCES test_schedule.c LIBRARIES gpu_test_support)
arrayd_test(kernel_cache SOURCES test_cache.c LIBRARIES gpu_test_support)
arrayd_test(kernel_stock SOURCES test_stock.c LIBRARIES gpu_test_support LABELS threads)
if(TARGET cuda_compiler)
    arrayd_test(nvrtc SOURCES test_nvrtc.c LIBRARIES gpu_test_support cuda_compiler)
    arrayd_test(nvrtc_routines SOURCES test_nvrtc_routines.c
                LIBRARIES gpu_test_support cuda_compiler)
endif()
if(TARGET opencl_objects)
    arrayd_test(skeletons SOURCES test_skeletons.c
                LIBRARIES gpu_test_support opencl_objects ${CMAKE_DL_LIBS})
    set_tests_properties(skeletons PROPERTIES DEPENDS backend_opencl COST 20
        ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/pocl.supp)
    arrayd_test(interpreter SOURCES test_interpreter.c
                LIBRARIES gpu_test_support opencl_objects ${CMAKE_DL_LIBS})
    set_tests_properties(interpreter PROPERTIES DEPENDS skeletons COST 20
        ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/pocl.supp)
endif()
