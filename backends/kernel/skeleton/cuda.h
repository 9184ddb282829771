/* The CUDA dialect of the kernel skeletons. */
#define K_KERNEL extern "C" __global__ __launch_bounds__(K_GROUP_SIZE) void
#define K_FUNCTION __device__ __forceinline__
#define K_GLOBAL
#define K_SHARED __shared__
#define K_SHARED_POINTER
#define K_BARRIER() __syncthreads()
#define K_WARP_BARRIER() __syncwarp()
#define K_DEVICE_FENCE() __threadfence()
#define K_THREAD threadIdx.x
#define K_GROUP blockIdx.x
#define K_SPLIT blockIdx.y
#define K_SPLIT_COUNT gridDim.y
#define K_ATOMIC_ADD atomicAdd
#define K_ATOMIC_MAX atomicMax
#define K_GROUPS_CAN_WAIT 1
#define K_MULTIPLY_HIGH_32(a, b) __umulhi(a, b)

/* From Hopper on, a kernel may be started while the one before it still runs. This waits for all of
 * that one's work, and lets the next be started. */
#if __CUDA_ARCH__ >= 900
#define K_TAKE_TURN() \
    asm volatile("griddepcontrol.wait;\n griddepcontrol.launch_dependents;" ::: "memory")
#else
#define K_TAKE_TURN()
#endif
