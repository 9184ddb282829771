/* All that the daemon sees of a backend: a module that moves bytes and runs jobs. */
#ifndef BACKENDS_BACKEND_H
#define BACKENDS_BACKEND_H

#include "backends/program.h"
#include "proto/routine.h"

/* Raise the first number when a meaning changes. The rest catches a module of another build. */
#define BACKEND_ABI                                          \
    ((int)(2U + 31U * (sizeof(struct backend) +              \
                       31U * (sizeof(struct device_info) +   \
                              31U * (sizeof(struct launch) + \
                                     31U * (sizeof(struct routine) + OP_ELEMENTWISE_END))))))

/* A module, NAME.so, exports one `const struct backend` under this name. */
#define BACKEND_SYMBOL "arrayd_backend"
#define BACKEND_EXPORT __attribute__((visibility("default")))

/* How a backend with a compiler runs programs. All three give the same bits. */
enum kernel_mode {
    KERNELS_COMPILED,    /* it waits for the compiler */
    KERNELS_AUTO,        /* a GPU interprets them until their kernels are ready */
    KERNELS_INTERPRETED, /* it compiles only what it cannot interpret */
};

struct backend_options {
    const char *cache_dir; /* an existing private folder for compiled kernels, or NULL */
    int threads;           /* the host threads that a backend may compute on; at least 1 */
    enum kernel_mode kernel_mode;
};

struct device_info {
    char description[160]; /* model, and whatever else explains its speed */
    char identity[48];     /* the same in every backend that drives this hardware; "host" for RAM */
    bool is_gpu;
    bool has_float64;
    /* A program runs as one kernel, whose arithmetic costs little beside its start and its
     * traffic. It is then worth computing more in order to start or to read less. */
    bool compiles_programs;
    bool splits_deep_products; /* so that one with few results and many terms fills the device */
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
    /* The work of roughly 10 ms, a constant of the device: points times instructions for a
     * program, multiply-adds for a product. The daemon cuts larger jobs by these. */
    int64_t slice_instructions, slice_multiply_adds;
    int64_t slice_bytes; /* that it reads or writes in that time */
};

struct backend_counters {
    uint64_t launches;     /* kernels and library calls started */
    uint64_t compilations; /* kernels built from source, as opposed to found in a cache */
    uint64_t interpreted;  /* the launches that went to the interpreting kernel */
    uint64_t waits;        /* for a kernel that was not ready */
};

/* Calls that stall all of a device's contexts while any has work, and so await a quiet moment. */
enum chores { CHORES_NONE, CHORES_CAN_WAIT, CHORES_PRESSING };

/* What goes on in the background, for all the contexts of a device. */
struct backend_backlog {
    int pending; /* kernels that are being compiled, or wait for that or to be loaded */
    enum chores chores;
    uint64_t compilations; /* beside those that the contexts count */
};

enum gemm_form { GEMM_PLAIN, GEMM_TRANSPOSED, GEMM_ADJOINT };

/* Row-major matrices; offsets and strides count elements. */
struct gemm_matrix {
    void *memory;
    int64_t offset;
    int64_t row_stride;   /* of the matrix as stored: at least its row length, below 2^31 */
    int64_t batch_stride; /* not negative; 0 repeats an input */
    enum gemm_form form;
};

/* c[i] = form(a[i]) form(b[i]) for i < batch, with c[i] of m by n and plain. The sizes are in
 * [1, 2^31). The old contents of c are arbitrary and must not affect the result. */
struct gemm {
    ad_dtype type; /* float32, float64, complex64 or complex128; ADJOINT only with complex */
    int64_t m, n, k, batch;
    struct gemm_matrix a, b, c;
};

/* A routine's memory. It belongs to the caller. */
struct routine_memory {
    struct {
        void *memory;   /* NULL for an absent slot */
        int64_t offset; /* in elements */
    } slots[ROUTINE_MAX_SLOTS];

    /* Gives memory as `allocate` does, of any positive size, counted against the device's limit.
     * It serves the work that this one call starts. After a refusal the call fails and has
     * changed no slot, so it can be made again. */
    ad_status (*take_workspace)(struct routine_memory *self, size_t bytes, void **memory,
                                struct error *error);
};

/* One open device, defined by each backend. */
struct context;

/* The main thread calls `probe` once, before the rest. One thread opens a context and makes every
 * call on it. A device may have several at once; memory from one serves in the others too, and may
 * be released there, once the work that uses it has been finished. Work runs in the order of the
 * calls and may still be running when they return, but what describes it is read only during the
 * call. After a failure the context stays usable if the device does. Nothing here exits, aborts or
 * prints. */
struct backend {
    int abi;

    /* Describes up to `capacity` devices. Finding none is a failure that says why. */
    ad_status (*probe)(const struct backend_options *options, struct device_info *devices,
                       int capacity, int *count, struct error *error);
    ad_status (*open)(const struct backend_options *options, int ordinal, struct context **context,
                      struct error *error);
    void (*close)(struct context *context);

    /* `bytes` is a positive multiple of 256. The contents are arbitrary. Lack of memory is
     * AD_ERROR_MEMORY, and is reported here rather than at first use where the device allows. */
    ad_status (*allocate)(struct context *context, size_t bytes, void **memory,
                          struct error *error);
    /* Earlier work may still use the memory. The system has it back after the next `finish`. */
    void (*release)(struct context *context, void *memory, size_t bytes);

    /* `offset` counts bytes. The host bytes are in use until the next `finish` returns. */
    ad_status (*upload)(struct context *context, void *memory, size_t offset, const void *host,
                        size_t bytes, struct error *error);
    ad_status (*download)(struct context *context, void *memory, size_t offset, void *host,
                          size_t bytes, struct error *error);

    /* Makes whole pages of the host quicker to upload and download, on all the backend's devices,
     * or fails to. Any thread may call these, and they may wait for the devices. No copy may touch
     * the range meanwhile, or cross its ends afterwards. NULL if there is nothing to gain. */
    bool (*pin)(int ordinal, void *host, size_t bytes);
    void (*unpin)(int ordinal, void *host);

    ad_status (*run_program)(struct context *context, const struct launch *launch,
                             struct error *error);
    ad_status (*run_gemm)(struct context *context, const struct gemm *gemm, struct error *error);

    /* routine_is_library tells these two apart. A backend that has no such libraries leaves the
     * second NULL, and the daemon runs that work on the host. */
    ad_status (*run_routine)(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error);
    ad_status (*run_library)(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error);

    /* Lets the work from here on overtake that of the device's other contexts, or not. Called only
     * when all is finished. NULL if the device has no priorities. */
    void (*set_urgent)(struct context *context, bool is_urgent);

    /* Whether `finish` would return at once. It never waits, and may go on saying no after a
     * failure. NULL if the backend cannot tell. */
    bool (*is_finished)(struct context *context);

    /* Waits for all work, and reports what failed in it. */
    ad_status (*finish)(struct context *context, struct error *error);

    /* Asked after a call has failed and all is finished: whether the device will do no more work
     * for this process. It may wait. From then on any call may fail, but each can still be made.
     * NULL for never. */
    bool (*is_lost)(struct context *context);

    struct backend_counters (*counters)(const struct context *context);

    /* These three are NULL in a backend that does nothing in the background. The first says whether
     * the work from here on has the device to itself, so that a stall holds up nobody else; at
     * first it has not. `tend` does one chore, a pressing one if there is any. */
    void (*set_alone)(struct context *context, bool is_alone);
    struct backend_backlog (*backlog)(const struct context *context);
    void (*tend)(struct context *context);
};

#endif
