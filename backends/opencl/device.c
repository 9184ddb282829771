/* Finds and describes the devices of every platform. */
#include "backends/kernel/gpu.h"
#include "backends/opencl/context.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 32 };

static struct opencl_device found[MAX_DEVICES];
static int found_count;

struct name {
    char text[256];
};

/* Empty if the device does not say. */
static struct name read_name(cl_device_id id, cl_device_info what)
{
    struct name name;
    if (clGetDeviceInfo(id, what, sizeof name.text, name.text, NULL) != CL_SUCCESS)
        name.text[0] = '\0';
    return name;
}

/* An integer of any width, on a little-endian host; 0 if the device does not say. */
static uint64_t read_number(cl_device_id id, cl_device_info what)
{
    uint64_t number = 0;
    return clGetDeviceInfo(id, what, sizeof number, &number, NULL) == CL_SUCCESS ? number : 0;
}

static bool is_usable(cl_device_id id)
{
    /* The least that the full profile guarantees; the embedded one may lack 64-bit integers. */
    return read_number(id, CL_DEVICE_AVAILABLE) && read_number(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           read_number(id, CL_DEVICE_ENDIAN_LITTLE) &&
           strcmp(read_name(id, CL_DEVICE_PROFILE).text, "FULL_PROFILE") == 0;
}

static void study(cl_platform_id platform, cl_device_id id, struct opencl_device *device)
{
    *device = (struct opencl_device){.platform = platform, .id = id};
    device->threads = (struct kernel_device){
        .is_gpu = !(read_number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU),
        .units = (int)read_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .group_size = KERNEL_MAX_GROUP_SIZE,
        .parameter_bytes = (int)read_number(id, CL_DEVICE_MAX_PARAMETER_SIZE),
    };
    const uint64_t largest_group = read_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    while (device->threads.group_size > 1 && (uint64_t)device->threads.group_size > largest_group)
        device->threads.group_size /= 2;
    device->alignment = read_number(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;

    device->loads_source = strstr(read_name(id, CL_DEVICE_VERSION).text, "PoCL") != NULL;

    /* -w, because some compilers print their count of warnings. */
#define BUILD_OPTIONS "-cl-std=CL1.2 -w"
    const bool rounds_correctly =
        read_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->build_options =
        rounds_correctly ? BUILD_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt" : BUILD_OPTIONS;
    snprintf(device->toolchain, sizeof device->toolchain, "%s; %s; %s; %s",
             read_name(id, CL_DEVICE_NAME).text, read_name(id, CL_DEVICE_VERSION).text,
             read_name(id, CL_DRIVER_VERSION).text, device->build_options);
}

static void describe(const struct opencl_device *device, int ordinal, struct device_info *info)
{
    const int units = device->threads.units;
    *info = (struct device_info){
        .has_float64 = read_number(device->id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .memory_bytes = read_number(device->id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .largest_buffer_bytes = read_number(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    };
    struct name platform;
    if (clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform.text, platform.text,
                          NULL) != CL_SUCCESS)
        platform.text[0] = '\0';
    snprintf(info->description, sizeof info->description, "%.80s, %d compute units, %.48s",
             read_name(device->id, CL_DEVICE_NAME).text, units, platform.text);
    info->compiles_programs = true;
    if (!device->threads.is_gpu) {
        info->slice_instructions = units * (INT64_C(1) << 24);
        info->slice_multiply_adds = units * (INT64_C(1) << 26);
        info->slice_bytes = units * (INT64_C(1) << 26);
        snprintf(info->identity, sizeof info->identity, "host");
        return;
    }

    gpu_describe(info, units);
    unsigned char uuid[GPU_UUID_BYTES];
    if (clGetDeviceInfo(device->id, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        gpu_identify(info, uuid);
    else
        snprintf(info->identity, sizeof info->identity, "opencl:%d", ordinal);
}

static void add_platform(cl_platform_id platform)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && found_count < MAX_DEVICES; i++)
        if (is_usable(ids[i]))
            study(platform, ids[i], &found[found_count++]);
}

ad_status opencl_probe(const struct backend_options *options, struct device_info *devices,
                       int capacity, int *count, struct error *error)
{
    (void)options;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    *count = found_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        platform_count == 0)
        return error_set(error, AD_ERROR_DEVICE,
                         "no OpenCL platform is installed; see /etc/OpenCL/vendors");
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++)
        add_platform(platforms[i]);
    if (found_count == 0)
        return error_set(error, AD_ERROR_DEVICE,
                         "no OpenCL platform has a full-profile device with a compiler");

    for (; *count < found_count && *count < capacity; ++*count)
        describe(&found[*count], *count, &devices[*count]);
    return AD_OK;
}

struct opencl_device *opencl_find_device(int ordinal)
{
    return ordinal >= 0 && ordinal < found_count ? &found[ordinal] : NULL;
}
