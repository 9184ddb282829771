arrayd_pytest(arrayfire_cpu cpu --device cpu)
if(ARRAYD_OPENCL)
    arrayd_pytest(arrayfire_opencl opencl --device opencl:0 -m every_backend)
endif()
