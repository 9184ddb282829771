/* A kernel's text while it is being written. */
#ifndef BACKENDS_KERNEL_SOURCE_WRITER_H
#define BACKENDS_KERNEL_SOURCE_WRITER_H

#include "backends/kernel/source.h"

#include <stdio.h>

enum { SOURCE_MAX_FILES = 128 };

struct source_writer {
    FILE *out;
    char *text;
    size_t length;
    const struct kernel_variant *variant; /* NULL, like `code`, unless it is a program's */
    const struct instruction *code;
    bool included[SOURCE_MAX_FILES];
};

/* These copy an embedded file into the text, with those that it includes. */
void source_include(struct source_writer *writer, const char *name);
void source_include_type(struct source_writer *writer, int type);
void source_include_dialect(struct source_writer *writer, enum kernel_dialect dialect);

/* Writes the whole kernel of the writer's program. */
void source_write_program(struct source_writer *writer, enum kernel_dialect dialect);

#endif
