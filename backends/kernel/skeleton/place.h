/* A kernel's parameters, and the way from a step of the box to the elements of its operands.
 *
 * The generator defines the fields of its `struct kernel_variant` as K_KEPT, K_VECTOR and so on,
 * and lists the operands that have memory as K_MEMORY(X), with X(slot). */
#include "base.h"

typedef k_u64 k_word;
#include "layout.h"

#define K_AXES (K_KEPT + K_REDUCED)

#if K_WIDE
typedef k_u64 k_index;
typedef k_i64 k_distance;
#define K_INDEX_HIGH K_MULTIPLY_HIGH
#else
typedef k_u32 k_index;
typedef k_i32 k_distance;
#define K_INDEX_HIGH K_MULTIPLY_HIGH_32
#endif

struct k_arguments {
    struct k_grid grid;
    struct k_axis axes[K_AXES];
    struct {
        k_word offset, strides[K_AXES];
    } operands[K_OPERANDS];
#if K_SCALARS
    k_word scalars[K_SCALARS][2];
#endif
};

#if K_INDIRECT
#define K_ARGUMENTS K_GLOBAL const struct k_arguments
#define K_ARGUMENTS_PARAMETER K_ARGUMENTS *arguments
#define K_ARGUMENTS_ADDRESS arguments
#else
#define K_ARGUMENTS const struct k_arguments
#define K_ARGUMENTS_PARAMETER K_ARGUMENTS arguments
#define K_ARGUMENTS_ADDRESS &arguments
#endif

#define K_MEMORY_FIELD(slot) K_GLOBAL k_u8 *memory##slot;
#define K_MEMORY_PARAMETER(slot) K_GLOBAL k_u8 *memory##slot,
#define K_MEMORY_VALUE(slot) memory##slot,

struct k_launch {
    K_MEMORY(K_MEMORY_FIELD)
    K_ARGUMENTS *arguments;
};

/* An entry point takes K_PARAMETERS, and initialises its k_launch with K_LAUNCH. */
#define K_PARAMETERS K_MEMORY(K_MEMORY_PARAMETER) K_ARGUMENTS_PARAMETER
#define K_LAUNCH K_MEMORY(K_MEMORY_VALUE) K_ARGUMENTS_ADDRESS

/* For the thread that has written the last of a kernel's results. */
K_FUNCTION void k_send_echo(K_ARGUMENTS *arguments)
{
#ifdef K_DEVICE_FENCE
    const struct k_echo echo = arguments->grid.echo;
    if (echo.count == 0)
        return;
    if (echo.fences)
        K_DEVICE_FENCE();
#pragma unroll 1
    for (k_u32 i = 0; i < (k_u32)echo.count; i++)
        ((volatile k_word *)echo.cells)[i] = K_CELL(((volatile const k_u32 *)echo.words)[i]);
#endif
}

/* The first point of a packet. */
struct k_place {
    k_index at[K_AXES];
};

K_FUNCTION k_index k_least(k_index a, k_index b)
{
    return a < b ? a : b;
}

/* The grid and the strides, as constants where the generator knows them. */
K_FUNCTION struct k_grid k_grid_of(K_ARGUMENTS *arguments)
{
    struct k_grid grid = arguments->grid;
#if K_LANE_BITS >= 0
    grid.lane_bits = K_LANE_BITS;
    grid.lane_shift = K_KEPT_IS_INNER ? K_GROUP_BITS - K_LANE_BITS : 0;
    grid.keeper_shift = K_KEPT_IS_INNER ? 0 : K_LANE_BITS;
#endif
    return grid;
}

K_FUNCTION k_word k_stride(K_ARGUMENTS *arguments, int slot, int axis)
{
    if ((k_word)K_ZERO_STRIDES(axis) >> slot & 1)
        return 0;
    return (k_word)K_UNIT_STRIDES(axis) >> slot & 1 ? 1 : arguments->operands[slot].strides[axis];
}

/* Orders the use of shared memory among the threads of each aligned run of so many. */
K_FUNCTION void k_barrier_among(k_u32 threads)
{
    if (K_LANE_BITS >= 0 && threads <= 32)
        K_WARP_BARRIER();
    else
        K_BARRIER();
}

/* Sets the coordinates on the axes [first, end) from a step counted over those axes. */
K_FUNCTION void k_locate(K_ARGUMENTS *arguments, struct k_place *place, k_index step, int first,
                         int end)
{
#pragma unroll
    for (int axis = K_AXES - 1; axis >= 0; axis--) {
        if (axis < first || axis >= end)
            continue;
        k_index outer = 0;
        if (axis > first)
            outer = (K_INDEX_HIGH(step, (k_index)arguments->axes[axis].magic) + step) >>
                    (k_u32)arguments->axes[axis].shift;
        step -= outer * (k_index)arguments->axes[axis].steps;
        place->at[axis] = axis == K_PACKET_AXIS ? step * K_VECTOR : step;
        step = outer;
    }
}

/* How many of the packet's points lie in the box; more than K_VECTOR means all. */
K_FUNCTION k_index k_points_left(K_ARGUMENTS *arguments, const struct k_place *place)
{
    if (K_VECTOR == 1 || K_WHOLE_PACKETS)
        return K_VECTOR;
    return (k_index)arguments->axes[K_PACKET_AXIS].extent - place->at[K_PACKET_AXIS];
}

/* From the operand's offset to its element, over the first `axes` axes. Unsigned arithmetic wraps
 * to the right answer where a stride is negative. */
K_FUNCTION k_distance k_distance_to(K_ARGUMENTS *arguments, const struct k_place *place, int slot,
                                    int axes)
{
    k_index distance = 0;
#pragma unroll
    for (int axis = 0; axis < K_AXES; axis++)
        if (axis < axes)
            distance += place->at[axis] * (k_index)k_stride(arguments, slot, axis);
    return (k_distance)distance;
}

/* CODE_INDEX. It names no memory, so nothing bounds it to 32 bits. */
K_FUNCTION k_i64 k_position(K_ARGUMENTS *arguments, const struct k_place *place, int slot,
                            int point)
{
    k_word position = arguments->operands[slot].offset;
#pragma unroll
    for (int axis = 0; axis < K_AXES; axis++)
        position += place->at[axis] * k_stride(arguments, slot, axis);
    return (k_i64)(position + point * k_stride(arguments, slot, K_PACKET_AXIS));
}
