/* The kernel that interprets any program. A member *walks* its share of the reduced axes, and adds
 * up in the very order of skeleton/reduce.h and skeleton/row_pass.inc. A program without reductions
 * walks all its axes. */

#ifdef __OPENCL_VERSION__
#define K_LARGE_FUNCTION static __attribute__((noinline)) /* or compiling takes far longer */
#define K_ADDRESS(type, address) ((__global type *)(address))
#else
#define K_LARGE_FUNCTION K_FUNCTION /* a call would spill the inner loop's registers */
/* Not __cvta_global_to_generic, with which the optimiser of CUDA 13.0 never ends. */
#define K_ADDRESS(type, address) ((type *)(address))
#endif

#include "machine_code.h"

K_FUNCTION k_u32 k_least(k_u32 a, k_u32 b)
{
    return a < b ? a : b;
}

/* Sets the coordinates on the axes [first, end) from steps counted over those. It leaves those of
 * the last axis in `steps` too. */
K_FUNCTION void k_locate(K_CELLS_POINTER cells, struct k_cell *steps, k_u32 first, k_u32 end)
{
    K_MACHINE machine = (K_MACHINE)cells;
    struct k_cell rest = *steps;
#pragma unroll 1
    for (k_u32 axis = end; axis-- > first;) {
        struct k_cell inner = rest;
        if (axis > first) {
            const struct k_cell divisor = cells[machine->axes + axis];
            K_EACH (point) {
                const k_u32 step = inner.word[point];
                rest.word[point] = (K_MULTIPLY_HIGH_32(step, divisor.word[K_AXIS_MAGIC]) + step) >>
                                   divisor.word[K_AXIS_SHIFT];
                inner.word[point] = step - rest.word[point] * divisor.word[K_AXIS_STEPS];
            }
        }
        cells[machine->coordinates + axis * machine->active + K_THREAD] = inner;
        if (axis == end - 1)
            *steps = inner;
    }
}

K_FUNCTION k_u32 k_lane_of(K_MACHINE machine, k_u32 member)
{
    return member >> machine->lane_shift & machine->lane_mask;
}

/* Sets the member's kept coordinates, if it has any in the box. */
K_FUNCTION bool k_enter(K_CELLS_POINTER cells, k_u32 member)
{
    K_MACHINE machine = (K_MACHINE)cells;
    const k_u32 step =
        K_GROUP * machine->keepers + (member >> machine->keeper_shift & machine->keeper_mask);
    struct k_cell steps = {{step, step, step, step}};
    k_locate(cells, &steps, 0, machine->kept_axes);
    return step < machine->kept_steps;
}

/* Places the lane's points from number `next` on. Its steps start at `first` and stay below `end`.
 * Returns a bit for each point that is in the box. */
K_FUNCTION k_u32 k_place(K_CELLS_POINTER cells, k_u32 first, k_u32 end, k_u32 next)
{
    K_MACHINE machine = (K_MACHINE)cells;
    const k_u32 run_bits = machine->run_bits;
    struct k_cell steps;
    k_u32 mask = 0;
    K_EACH (point) {
        const k_u32 step = first + ((next + point) >> run_bits) * machine->lanes;
        steps.word[point] = k_least(step, end - 1);
        mask |= (k_u32)(step < end) << point;
    }
    k_locate(cells, &steps, machine->kept_axes, machine->axis_count);
    if (run_bits == 0)
        return mask;
    K_EACH (point) {
        const k_u32 at =
            (steps.word[point] << run_bits) + ((next + point) & ((1u << run_bits) - 1));
        steps.word[point] = k_least(at, machine->last_extent - 1);
        mask &= ~((k_u32)(at >= machine->last_extent) << point);
    }
    cells[machine->coordinates + (machine->axis_count - 1) * machine->active + K_THREAD] = steps;
    return mask;
}

K_FUNCTION void k_add_cell(K_CELLS_POINTER cells, K_REDUCTION reduction, k_u32 to, k_u32 from)
{
    const struct k_cell part = cells[from];
    struct k_cell total = cells[to];
    k_combine(reduction->carrier, reduction->way, &total, k_pair(part, K_TOTAL_VALUE),
              k_pair(part, K_TOTAL_INDEX));
    cells[to] = total;
}

#define K_EACH_REDUCTION(pass)                                                                  \
    _Pragma("unroll 1") for (K_REDUCTION reduction =                                            \
                                 k_reduction_at((pass)->cells, (pass)->first_reduction);        \
                             reduction < k_reduction_at((pass)->cells, (pass)->reductions_end); \
                             reduction++)

/* Adds the block to the stretch and, if that ends, the stretch to the member's total. */
K_FUNCTION void k_carry(const struct k_pass *pass, k_u32 member, bool ends_stretch)
{
    K_CELLS_POINTER cells = pass->cells;
    K_EACH_REDUCTION (pass) {
        k_add_cell(cells, reduction, reduction->stretch + K_THREAD, reduction->block + K_THREAD);
        cells[reduction->block + K_THREAD] = reduction->identity;
        if (ends_stretch) {
            k_add_cell(cells, reduction, reduction->totals + member, reduction->stretch + K_THREAD);
            cells[reduction->stretch + K_THREAD] = reduction->identity;
        }
    }
}

K_FUNCTION void k_walk(struct k_pass *pass, k_u32 member)
{
    K_CELLS_POINTER cells = pass->cells;
    K_MACHINE machine = (K_MACHINE)cells;
    K_EACH_REDUCTION (pass) {
        cells[reduction->block + K_THREAD] = reduction->identity;
        cells[reduction->stretch + K_THREAD] = reduction->identity;
        cells[reduction->totals + member] = reduction->identity;
    }
    const k_u32 lane = k_lane_of(machine, member);
    const k_u32 start = K_SPLIT * machine->split_chunk + K_GROUP * machine->group_chunk;
    const k_u32 end =
        k_least(start + machine->split_chunk + machine->group_chunk, machine->walked_steps);
    const k_u32 first = start + lane;
    pass->leader = member - (lane << machine->lane_shift);

    bool goes_on = k_enter(cells, member) && first < end;
    k_u32 next = 0, block_end = machine->block_points, blocks = 0;
#pragma unroll 1
    while (goes_on) {
        const k_u32 count = k_least(block_end - next, K_WIDTH);
        k_run(pass, k_place(cells, first, end, next) & ((1u << count) - 1));
        next += count;
        goes_on = first + (next >> machine->run_bits) * machine->lanes < end;
        if (next == block_end || !goes_on) {
            block_end += machine->block_points;
            blocks = blocks + 1 == machine->stretch_blocks ? 0 : blocks + 1;
            k_carry(pass, member, blocks == 0 || !goes_on);
        }
    }
}

/* Leaves the totals of all lanes with lane 0. Every thread of the group must call it. */
K_FUNCTION void k_join(const struct k_pass *pass)
{
    K_MACHINE machine = (K_MACHINE)pass->cells;
    const k_u32 lanes = pass->first_reduction < pass->reductions_end ? machine->lanes : 1;
#pragma unroll 1
    for (k_u32 reach = lanes; reach > 0; reach /= 2) {
        if (reach < lanes && k_lane_of(machine, K_THREAD) < reach) {
            K_EACH_REDUCTION (pass) {
                const k_u32 own = reduction->totals + K_THREAD;
                k_add_cell(pass->cells, reduction, own, own + (reach << machine->lane_shift));
            }
        }
        K_BARRIER();
    }
}

K_FUNCTION void k_write_bits(k_u64 address, k_u32 bytes, k_u64 bits)
{
    const k_u64 addresses[K_WIDTH] = {address};
    struct k_value value = {{{0}}, {{0}}};
    k_set(&value, 0, bits, 8);
    k_write(addresses, bytes, 1, &value);
}

/* A partial search is the index and then the extreme; see stages.c. */
K_FUNCTION void k_write_totals(const struct k_pass *pass, k_u32 member)
{
    if (k_lane_of((K_MACHINE)pass->cells, member) != 0 || !k_enter(pass->cells, member))
        return;
    K_EACH_REDUCTION (pass) {
        const struct k_cell total = pass->cells[reduction->totals + member];
        k_u64 addresses[K_WIDTH];
        k_find(pass->cells, reduction->operand, addresses);
        k_u64 address = addresses[0] + K_SPLIT * reduction->split_stride;
        const bool searches = reduction->way >= K_BY_SEARCH_LOW;
        if (searches) {
            *K_ADDRESS(k_u64, address) = k_pair(total, K_TOTAL_INDEX);
            address += sizeof(k_u64);
        }
        if (!searches || K_SPLIT_COUNT > 1)
            k_write_bits(address, reduction->value_bytes, k_pair(total, K_TOTAL_VALUE));
    }
}

/* A row program has a pass for each fold, and a last one that stores. Any other has one. */
K_FUNCTION void k_interpret(K_CELLS_POINTER cells)
{
    K_MACHINE machine = (K_MACHINE)cells;
    const k_u32 count = machine->reduction_count, folds = machine->has_folds ? count : 0;
    const k_u32 first_member = K_THREAD < machine->active ? K_THREAD : machine->members;
    struct k_pass pass = {cells, 0, 0, 0, 0};
#pragma unroll 1
    for (k_u32 number = 0; number <= folds; number++) {
        pass.first_reduction = number;
        pass.reductions_end = number < folds ? number + 1 : count;
        pass.code_end =
            number < folds ? k_reduction_at(cells, number)->code_end : machine->code_end;
#pragma unroll 1
        for (k_u32 member = first_member; member < machine->members; member += machine->active)
            k_walk(&pass, member);
        k_join(&pass);
    }
#pragma unroll 1
    for (k_u32 member = first_member; member < machine->members && count > folds;
         member += machine->active)
        k_write_totals(&pass, member);
}

#ifdef __OPENCL_VERSION__

/* The host knows no addresses, so each operand's is relative to a parameter. */
#define K_MEMORY_PARAMETER(slot) , __global k_u8 *memory##slot
#define K_MEMORY_CHOICE(slot) K_THREAD == slot ? (k_u64)memory##slot:

K_KERNEL K_NAME(__global const struct k_cell *input, k_u32 count K_SLOTS(K_MEMORY_PARAMETER))
{
    K_SHARED struct k_cell cells[K_CELLS];
    for (k_u32 at = K_THREAD; at < count; at += K_GROUP_SIZE)
        cells[at] = input[at];
    K_BARRIER();
    if (K_THREAD < ((K_MACHINE)cells)->operand_count) {
        struct k_cell operand = cells[K_FIRST_OPERAND + K_THREAD];
        k_set_pair(&operand, K_OPERAND_ADDRESS,
                   k_pair(operand, K_OPERAND_ADDRESS) + (K_SLOTS(K_MEMORY_CHOICE) 0));
        cells[K_FIRST_OPERAND + K_THREAD] = operand;
    }
    K_BARRIER();
    k_interpret(cells);
}

#else

struct k_near_input {
    struct k_cell cells[K_NEAR_CELLS];
};

/* Four groups fill the shared memory of a large multiprocessor. */
extern "C" __global__
__launch_bounds__(K_GROUP_SIZE,
                  4) void K_NAME(const __grid_constant__ struct k_near_input near_input,
                                 const struct k_cell *far_input, k_u32 count)
{
    K_SHARED struct k_cell cells[K_CELLS];
    const struct k_cell *input = count <= K_NEAR_CELLS ? near_input.cells : far_input;
    for (k_u32 at = K_THREAD; at < count; at += K_GROUP_SIZE)
        cells[at] = input[at];
    K_BARRIER();
    k_interpret(cells);
}

#endif
