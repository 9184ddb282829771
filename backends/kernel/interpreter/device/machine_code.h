/* Runs the code on one thread's K_WIDTH points. */
#include "machine_values.h"

#define K_CELLS_POINTER K_SHARED_POINTER struct k_cell *
#define K_MACHINE K_SHARED_POINTER const struct k_machine *
#define K_REDUCTION K_SHARED_POINTER const struct k_reduction *

struct k_pass {
    K_CELLS_POINTER cells;
    k_u32 first_reduction, reductions_end; /* those that it adds to */
    k_u32 code_end;
    k_u32 leader; /* lane 0 of the member that the thread is playing */
};

K_FUNCTION K_REDUCTION k_reduction_at(K_CELLS_POINTER cells, k_u32 number)
{
    return (K_REDUCTION)(cells + ((K_MACHINE)cells)->reductions) + number;
}

K_FUNCTION void k_find(K_CELLS_POINTER cells, k_u32 slot, k_u64 *addresses)
{
    const struct k_cell operand = cells[K_FIRST_OPERAND + slot];
    K_EACH (point)
        addresses[point] = k_pair(operand, K_OPERAND_ADDRESS);
#pragma unroll 1
    for (k_u32 at = operand.word[K_OPERAND_TERMS]; at < operand.word[K_OPERAND_TERMS_END]; at++) {
        const struct k_cell term = cells[at];
        const struct k_cell coordinates = cells[term.word[K_TERM_ROW] + K_THREAD];
        K_EACH (point)
            addresses[point] += coordinates.word[point] * k_pair(term, K_TERM_STRIDE);
    }
}

#define K_BY_SIZE(X)         \
    if (bytes == 4) {        \
        X(k_u32);            \
    } else if (bytes == 8) { \
        X(k_u64);            \
    } else if (bytes == 1) { \
        X(k_u8);             \
    } else {                 \
        X(k_u16);            \
    }
#define K_READ(type) \
    K_EACH (point)   \
    k_set(value, point, mask >> point & 1 ? *K_ADDRESS(type, addresses[point]) : 0, sizeof(type))
#define K_WRITE(type)          \
    K_EACH (point)             \
        if (mask >> point & 1) \
    *K_ADDRESS(type, addresses[point]) = (type)k_get(value, point)

/* These touch only the points whose bits are set in the mask. */
K_FUNCTION void k_read(const k_u64 *addresses, k_u32 bytes, k_u32 mask,
                       struct k_value *value){K_BY_SIZE(K_READ)}

K_FUNCTION void k_write(const k_u64 *addresses, k_u32 bytes, k_u32 mask,
                        const struct k_value *value){K_BY_SIZE(K_WRITE)}

K_FUNCTION void k_gather(K_CELLS_POINTER cells, k_u32 detail, k_u32 mask, struct k_value *a,
                         const struct k_value *limit)
{
    const k_u64 base = k_pair(cells[K_FIRST_OPERAND + detail / 16], K_OPERAND_ADDRESS);
    k_u64 addresses[K_WIDTH];
    K_EACH (point) {
        const k_i64 position = (k_i64)k_get(a, point);
        addresses[point] = base + (k_u64)position * (detail % 16);
        mask &= ~((k_u32)(position < 0 || position >= (k_i64)k_get(limit, point)) << point);
    }
    k_read(addresses, detail % 16, mask, a);
}

K_FUNCTION void k_merge(const struct k_pass *pass, k_u32 number, k_u32 mask,
                        const struct k_value *value, const struct k_value *index)
{
    if (number < pass->first_reduction || number >= pass->reductions_end)
        return;
    K_REDUCTION reduction = k_reduction_at(pass->cells, number);
    const k_u32 carrier = reduction->carrier, way = reduction->way;
    struct k_cell block = pass->cells[reduction->block + K_THREAD];
    if (carrier == K_IN_f32 && way == K_BY_ADD) {
        K_EACH (point)
            if (mask >> point & 1)
                k_combine_f32(K_BY_ADD, &block, k_get(value, point), 0);
    } else {
        K_EACH (point)
            if (mask >> point & 1)
                k_combine(carrier, way, &block, k_get(value, point), k_get(index, point));
    }
    pass->cells[reduction->block + K_THREAD] = block;
}

K_FUNCTION void k_total(const struct k_pass *pass, k_u32 number, struct k_value *result)
{
    K_REDUCTION reduction = k_reduction_at(pass->cells, number);
    const struct k_cell total = pass->cells[reduction->totals + pass->leader];
    K_EACH (point)
        k_set(result, point,
              reduction->way >= K_BY_SEARCH_LOW ? k_pair(total, K_TOTAL_INDEX)
                                                : k_pair(total, K_TOTAL_VALUE),
              8);
}

#define K_ACTION_CASE(action, to, value)                         \
    case action:                                                 \
        K_EACH (point)                                           \
            k_set(a, point, k_bits_##to(value), sizeof(k_##to)); \
        break;
#define K_UNARY_CASE(name, from, to) \
    K_ACTION_CASE(K_DO_##name##_##from, to, k_##name##_##from(k_as_##from(k_get(a, point))))
#define K_BINARY_CASE(name, from, to)       \
    K_ACTION_CASE(K_DO_##name##_##from, to, \
                  k_##name##_##from(k_as_##from(k_get(a, point)), k_as_##from(k_get(b, point))))

K_FUNCTION void k_act_quickly(k_u32 action, k_u32 *condition, struct k_value *a,
                              const struct k_value *b)
{
    switch (action & 0xff) {
        K_QUICK_UNARY(K_UNARY_CASE)
        K_QUICK_BINARY(K_BINARY_CASE)
    case K_DO_CONDITION:
        *condition = 0;
        K_EACH (point)
            *condition |= (a->low.word[point] & 1) << point;
        break;
    case K_DO_SELECT:
        K_EACH (point)
            k_set(a, point, *condition >> point & 1 ? k_get(a, point) : k_get(b, point), 4);
        break;
    }
}

K_FUNCTION void k_act(const struct k_pass *pass, k_u32 action, k_u32 mask, k_u32 condition,
                      struct k_value *a, struct k_value *b)
{
    const k_u32 detail = action >> K_DETAIL_SHIFT;
    k_u64 addresses[K_WIDTH];
    switch (action & 0xff) {
        K_USUAL_INT64(K_BINARY_CASE)
#if K_HAS_F64
        K_USUAL_FLOAT64(K_BINARY_CASE)
#endif
    case K_DO_CALL:
#pragma unroll 1
        for (int point = 0; point < K_WIDTH; point++) {
            k_rotate(a, k_call(detail, k_get(a, 0), k_get(b, 0)));
            k_rotate(b, 0);
        }
        break;
    case K_DO_INDEX:
        k_find(pass->cells, detail, addresses);
        K_EACH (point)
            k_set(a, point, addresses[point], 8);
        break;
    case K_DO_LOAD:
        k_find(pass->cells, detail / 16, addresses);
        k_read(addresses, detail % 16, ~0u, a);
        break;
    case K_DO_GATHER:
        k_gather(pass->cells, detail, mask, a, b);
        break;
    case K_DO_STORE:
        k_find(pass->cells, detail / 16, addresses);
        k_write(addresses, detail % 16, mask, a);
        break;
    case K_DO_SELECT_64:
        K_EACH (point)
            k_set(a, point, condition >> point & 1 ? k_get(a, point) : k_get(b, point), 8);
        break;
    case K_DO_MERGE:
        k_merge(pass, detail, mask, a, b);
        break;
    case K_DO_TOTAL:
        k_total(pass, detail, a);
        break;
    }
}

/* The points outside the mask repeat ones of the box, and what they compute is dropped. */
K_FUNCTION void k_run(const struct k_pass *pass, k_u32 mask)
{
    K_CELLS_POINTER cells = pass->cells;
    K_CELLS_POINTER own = cells + K_THREAD;
    struct k_cell in_place = {{0}};
    k_u32 condition = 0;
#pragma unroll 1
    for (k_u32 at = ((K_MACHINE)cells)->code; at < pass->code_end; at++) {
        const struct k_cell code = cells[at];
        const k_u32 action = code.word[K_CODE_ACTION];
        K_CELLS_POINTER from_a = action & K_CONSTANT_A ? cells : own;
        K_CELLS_POINTER from_b = action & K_CONSTANT_B ? cells : own;
        if (action & K_FETCH_A)
            in_place = from_a[code.word[K_CODE_A] & 0xffff];
        struct k_value a = {in_place, {{0}}}, b = {from_b[code.word[K_CODE_B] & 0xffff], {{0}}};
        if ((action & 0xff) >= K_FIRST_QUICK) {
            k_act_quickly(action, &condition, &a, &b);
        } else {
            if (action & K_HIGH_A)
                a.high = from_a[code.word[K_CODE_A] >> 16];
            if (action & K_HIGH_B)
                b.high = from_b[code.word[K_CODE_B] >> 16];
            k_act(pass, action, mask, condition, &a, &b);
            if (action & K_KEEP_HIGH)
                own[code.word[K_CODE_RESULT] >> 16] = a.high;
        }
        in_place = a.low;
        if (action & K_KEEP)
            own[code.word[K_CODE_RESULT] & 0xffff] = in_place;
    }
}
