if(NOT TARGET python_core)
    return()
endif()
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)

# The others take long there, or count on the length of a slice, which a sanitizer shortens.
if(ARRAYD_SANITIZE)
    set(files array expressions extreme_arguments fft limits linalg npy published random_indices
        rearranging session sorting)
    list(TRANSFORM files REPLACE .+ test_\\0.py)
endif()
arrayd_pytest(python_cpu cpu 900 --device cpu ${files})
if(ARRAYD_OPENCL)
    arrayd_pytest(python_opencl opencl 900 --device opencl:0 -m every_backend)
endif()
