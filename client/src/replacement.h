/* Writes a file so that it appears whole or not at all. Any thread. */
#ifndef CLIENT_REPLACEMENT_H
#define CLIENT_REPLACEMENT_H

#include "proto/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct replacement {
    FILE *file;
    char target[PATH_MAX];
    char temporary[PATH_MAX]; /* empty for a device or a pipe, which is written directly */
    bool is_unnamed;          /* until it is complete, so that even a crash leaves nothing */
};

/* A link is followed, and an existing file's permissions are kept. */
ad_status replacement_open(struct replacement *replacement, const char *path, struct error *error);

/* Puts the file in place if `status` is AD_OK, and else removes it. Returns the final status. */
ad_status replacement_close(struct replacement *replacement, ad_status status, struct error *error);

#endif
