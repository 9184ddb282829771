/* One array operation with its arguments, and its form on the wire. Pure; any thread. */
#ifndef PROTO_CALL_H
#define PROTO_CALL_H

#include "proto/layout.h"
#include "proto/number.h"
#include "proto/op.h"
#include "proto/wire.h"

enum {
    CALL_MAX_OPERANDS = 5,
    CALL_MAX_INTEGERS = 3,
    CALL_MAX_FLAGS = 3,
    CALL_MAX_LISTS = 4,
    CALL_MAX_ARRAYS = 1 << 14, /* in a list of arrays, and among the results */
    CALL_MAX_WORD = 512,
    CALL_MAX_INDEX = 2 * AD_MAX_DIMS + 1,
    DEVICE_NAME_BYTES = 16,
    MAX_DEVICES = 64,
    DEFAULT_DEVICE = -1,
};

/* The devices that a session may name, in the order of `hello`. */
struct device_list {
    int count;
    int preferred;
    struct {
        char name[DEVICE_NAME_BYTES];
        bool has_float64;
    } items[MAX_DEVICES];
};

/* The device's place in the list, or an error that names the devices there are. */
ad_status device_list_find(const struct device_list *devices, const char *name, size_t length,
                           int *device, struct error *error);

/* What both sides know about an array. */
struct array_type {
    ad_dtype dtype;
    int device;
    bool read_only;
    struct layout layout;
};

static inline void array_type_copy(struct array_type *to, const struct array_type *from)
{
    to->dtype = from->dtype;
    to->device = from->device;
    to->read_only = from->read_only;
    layout_copy(&to->layout, &from->layout);
}

enum argument_kind { ARGUMENT_ABSENT, ARGUMENT_ARRAY, ARGUMENT_NUMBER };

struct argument {
    enum argument_kind kind;
    uint32_t handle;
    const struct array_type *type; /* of the handle; the caller looks it up for call_check */
    void *owner;                   /* the caller's own record of the array */
    struct number number;
};

enum flag { FLAG_ABSENT, FLAG_FALSE, FLAG_TRUE };

static inline enum flag flag_of(bool value)
{
    return value ? FLAG_TRUE : FLAG_FALSE;
}

struct list {
    int count; /* -1 when absent */
    const int64_t *items;
};

/* The letters are those of the op's signature. Parameters of one kind fill its array in order. */
struct call {
    enum op op;
    struct argument operands[CALL_MAX_OPERANDS]; /* x, o, n */
    int64_t integers[CALL_MAX_INTEGERS];         /* i, u; AD_NONE when absent */
    enum flag flags[CALL_MAX_FLAGS];             /* f */
    struct list lists[CALL_MAX_LISTS];           /* s, a */
    ad_dtype dtype;                              /* t; AD_AUTO when absent */
    int device;                                  /* d; DEFAULT_DEVICE when absent */

    /* k. An item of kind AD_INDEX_ARRAY stands for the next of `arrays`. If that is a mask, `start`
     * is the number of its true elements, or AD_NONE. */
    int index_count;
    const ad_index *index;
    int array_count; /* X, k */
    struct argument *arrays;
    size_t byte_count; /* b, and w, which is not terminated */
    const void *bytes; /* NULL for an absent word */
};

/* Makes all parameters absent. Copying in small parts is faster than the zeroing that compilers
 * emit for so large a structure. */
static inline void call_init(struct call *call, enum op op)
{
    static const struct call absent = {.integers = {AD_NONE, AD_NONE, AD_NONE},
                                       .lists = {{-1, NULL}, {-1, NULL}, {-1, NULL}, {-1, NULL}},
                                       .device = DEFAULT_DEVICE};
    call->op = op;
    for (int i = 0; i < CALL_MAX_OPERANDS; i++)
        memcpy(&call->operands[i], &absent.operands[0], sizeof(struct argument));
    const size_t rest = offsetof(struct call, integers);
    memcpy((char *)call + rest, (const char *)&absent + rest, sizeof absent - rest);
}

static inline struct call call_of(enum op op)
{
    struct call call;
    call_init(&call, op);
    return call;
}

static inline int64_t call_integer(const struct call *call, int place, int64_t otherwise)
{
    return call->integers[place] == AD_NONE ? otherwise : call->integers[place];
}

/* An integer that is meant as given. AD_NONE is then as far out of any range as its neighbour. */
static inline int64_t integer_given(int64_t value)
{
    return value + (value == AD_NONE);
}

static inline bool call_flag(const struct call *call, int place, bool otherwise)
{
    return call->flags[place] == FLAG_ABSENT ? otherwise : call->flags[place] == FLAG_TRUE;
}

/* The operands from this one on are absent. */
static inline int call_operand_end(const struct call *call)
{
    return (int)call->op < OP_ELEMENTWISE_END ? 2 : CALL_MAX_OPERANDS;
}

/* The operands, whether or not they are arrays, and then `arrays`. */
static inline int call_argument_count(const struct call *call)
{
    return call_operand_end(call) + call->array_count;
}

static inline struct argument *call_argument(const struct call *call, int place)
{
    return place < CALL_MAX_OPERANDS ? (struct argument *)&call->operands[place]
                                     : &call->arrays[place - CALL_MAX_OPERANDS];
}

/* Whether a composition gives the call its meaning, rather than a rule. */
static inline bool call_is_composed(const struct call *call)
{
    return op_table[call->op].form != CLASS_CORE || call->array_count > 0;
}

static inline int call_device(const struct call *call, const struct device_list *devices)
{
    return call->device == DEFAULT_DEVICE ? devices->preferred : call->device;
}

/* Writes the parameter list of a call that has passed its checks, with its results first. */
void call_encode(const struct call *call, int result_count, const uint32_t *results,
                 const struct device_list *devices, struct writer *writer);

/* What a decoded call points to, apart from its bytes, which stay in the message. */
struct call_storage {
    int64_t lists[CALL_MAX_LISTS][AD_MAX_DIMS];
    ad_index index[CALL_MAX_INDEX];
};

/* Reads the parameters after the result list, and checks their form alone. Afterwards, also after
 * a failure, free the call's `arrays`. */
ad_status call_decode(enum op op, const msgpack_object_array *parameters,
                      const struct device_list *devices, struct call *call,
                      struct call_storage *storage, struct error *error);

#endif
