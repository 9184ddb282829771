/* The OpenCL dialect of the kernel skeletons. */
#define K_KERNEL __kernel __attribute__((reqd_work_group_size(K_GROUP_SIZE, 1, 1))) void
#define K_FUNCTION static inline __attribute__((always_inline))
#define K_GLOBAL __global
#define K_SHARED __local
#define K_SHARED_POINTER __local
#define K_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define K_WARP_BARRIER() K_BARRIER()
#define K_TAKE_TURN()
#define K_THREAD ((k_u32)get_local_id(0))
#define K_GROUP ((k_u32)get_group_id(0))
#define K_SPLIT ((k_u32)get_group_id(1))
#define K_SPLIT_COUNT ((k_u32)get_num_groups(1))
#define K_ATOMIC_ADD atomic_add
#define K_ATOMIC_MAX atomic_max
#define K_GROUPS_CAN_WAIT 0
#define K_MULTIPLY_HIGH_32(a, b) mul_hi(a, b)
