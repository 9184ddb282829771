#include "proto/op.h"

#include "proto/arrayd/types.h"
#include "proto/text.h"

#include <pthread.h>
#include <stdatomic.h>

#define UNARY_ROW(name, kinds, others, result) \
    {#name, "x", 1, AD_KIND_##kinds, OTHERS_##others, RESULT_##result, CLASS_CORE},
#define BINARY_ROW(name, kinds, others, result) \
    {#name, "oo", 2, AD_KIND_##kinds, OTHERS_##others, RESULT_##result, CLASS_CORE},
#define CORE_ROW(op, letters, ...) {.name = #op, .signature = letters, .form = CLASS_CORE},
#define COMPOSED_ROW(op, letters, ...) {.name = #op, .signature = letters, .form = CLASS_COMPOSED},
#define SIZED_ROW(op, letters, ...) {.name = #op, .signature = letters, .form = CLASS_SIZED},

/* clang-format off */
const struct op_info op_table[OP_COUNT] = {
    AD_UNARY_OPS(UNARY_ROW)
    AD_BINARY_OPS(BINARY_ROW)
    CORE_OPS(CORE_ROW)
    COMPOSED_OPS(COMPOSED_ROW)
    SIZED_OPS(SIZED_ROW)
};
/* clang-format on */

enum effort op_effort(enum op op)
{
    switch (op) {
    case OP_matmul:
    case OP_to_device:
        return EFFORT_STARTS;
    case OP_where:
    case OP_clip:
    case OP_astype:
    case OP_copy:
    case OP_empty:
    case OP_zeros:
    case OP_ones:
    case OP_full:
    case OP_arange:
    case OP_linspace:
    case OP_eye:
    case OP_random_uniform:
    case OP_random_normal:
    case OP_random_integers:
        return EFFORT_FUSES;
    default:
        return (int)op < OP_ELEMENTWISE_END ? EFFORT_FUSES : EFFORT_STORES;
    }
}

/* Every message looks up its name, so the names are hashed. A slot holds its op plus one. */
enum { SLOT_COUNT = 1024 };
static uint16_t slots[SLOT_COUNT];
static pthread_once_t slots_filled = PTHREAD_ONCE_INIT;
static atomic_bool has_slots;

static unsigned first_slot(const char *name, size_t length)
{
    unsigned hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)name[i];
    return hash % SLOT_COUNT;
}

static void fill_slots(void)
{
    for (int op = 0; op < OP_COUNT; op++) {
        unsigned slot = first_slot(op_table[op].name, strlen(op_table[op].name));
        while (slots[slot])
            slot = (slot + 1) % SLOT_COUNT;
        slots[slot] = (uint16_t)(op + 1);
    }
    has_slots = true;
}

/* For a few letters, a loop beats the calls in text_equals. */
static bool is_named(enum op op, const char *name, size_t length)
{
    const char *own = op_table[op].name;
    for (size_t i = 0; i < length; i++)
        if (own[i] != name[i] || !own[i])
            return false;
    return !own[length];
}

bool op_from_name(const char *name, size_t length, enum op *op)
{
    if (!atomic_load_explicit(&has_slots, memory_order_acquire))
        pthread_once(&slots_filled, fill_slots);
    for (unsigned slot = first_slot(name, length); slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        *op = (enum op)(slots[slot] - 1);
        if (is_named(*op, name, length))
            return true;
    }
    return false;
}
