/* The part of Python's syntax for literals that a .npy header can hold. Pure; any thread.
 *
 * `text` is terminated. Each function steps past what it accepts, and past the spaces and comments
 * before that. */
#ifndef CLIENT_NPY_LITERAL_H
#define CLIENT_NPY_LITERAL_H

#include "proto/arrayd/types.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum literal_kind {
    LITERAL_NONE,
    LITERAL_BOOL,
    LITERAL_INTEGER,
    LITERAL_STRING,
    LITERAL_INTEGERS, /* a tuple of them, which may be empty */
    LITERAL_TUPLE,    /* any other */
};

struct literal {
    enum literal_kind kind;
    int64_t integer;            /* 0 or 1 for a bool; a huge one stops at INT64_MAX or -INT64_MAX */
    size_t count;               /* of a string's characters or a tuple's items, even if not kept */
    char string[32];            /* terminated; '~' stands for NUL and for an escape beyond ASCII */
    int64_t items[AD_MAX_DIMS]; /* the first of a tuple's integers */
};

bool literal_accept(const char **text, const char *word);

/* False for bad syntax, and for what no header of ours holds, such as a list or a float. */
bool literal_read(const char **text, struct literal *literal);

#endif
