#include "backends/cuda/compiler.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

/* Division and square roots are correctly rounded, and subnormals kept, by default. */
#define EXACT_OPTION "--fmad=false"
/* Without it, the interpreting kernel finds each instruction's code by a binary search. */
#define JUMP_OPTION "--jump-table-density=30"
#define OPTIONS EXACT_OPTION " " JUMP_OPTION
#define ARCHITECTURE_OPTION "--gpu-architecture=sm_%d"

struct phrase compiler_describe(int architecture)
{
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "NVRTC %d.%d " OPTIONS " " ARCHITECTURE_OPTION, major,
             minor, architecture);
    return phrase;
}

static ad_status fail(nvrtcResult result, const char *log, struct error *error)
{
    const ad_status status =
        result == NVRTC_ERROR_OUT_OF_MEMORY ? AD_ERROR_MEMORY : AD_ERROR_BACKEND;
    return error_set(error, status, "cannot compile a kernel: %s %s", nvrtcGetErrorString(result),
                     log);
}

static ad_status fail_with_log(nvrtcProgram program, nvrtcResult result, struct error *error)
{
    size_t size = 0;
    char *log = nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS ? malloc(size + 1) : NULL;
    const bool has_log = log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    const ad_status status = fail(result, has_log ? log : "", error);
    free(log);
    return status;
}

static nvrtcResult copy_binary(nvrtcProgram program, struct kernel_binary *binary)
{
    nvrtcResult result = nvrtcGetCUBINSize(program, &binary->size);
    if (result != NVRTC_SUCCESS)
        return result;
    binary->bytes = malloc(binary->size);
    result = binary->bytes ? nvrtcGetCUBIN(program, binary->bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result != NVRTC_SUCCESS)
        free(binary->bytes);
    return result;
}

ad_status compiler_compile(int architecture, const char *source, struct kernel_binary *binary,
                           struct error *error)
{
    nvrtcProgram program;
    nvrtcResult result = nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return fail(result, "", error);

    char target[48];
    snprintf(target, sizeof target, ARCHITECTURE_OPTION, architecture);
    /* Warnings would crowd an error out of the message. */
    const char *const options[] = {target, EXACT_OPTION, JUMP_OPTION, "--disable-warnings"};
    result = nvrtcCompileProgram(program, sizeof options / sizeof options[0], options);
    if (result == NVRTC_SUCCESS)
        result = copy_binary(program, binary);
    const ad_status status =
        result == NVRTC_SUCCESS ? AD_OK : fail_with_log(program, result, error);
    nvrtcDestroyProgram(&program);
    return status;
}
