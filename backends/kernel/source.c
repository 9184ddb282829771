/* Puts a kernel's text together from the embedded files. */
#include "backends/kernel/source.h"

#include "backends/kernel/embedded.h"
#include "backends/kernel/source_writer.h"
#include "proto/text.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

static const char *const dialect_files[] = {
    [DIALECT_CUDA] = "cuda.h", [DIALECT_OPENCL] = "opencl.h"};

static int find_file(const char *name, size_t length)
{
    int index = 0;
    while (embedded_files[index].name && !text_equals(name, length, embedded_files[index].name))
        index++;
    assert(embedded_files[index].name && index < SOURCE_MAX_FILES);
    return index;
}

/* Copies a file and, in their places, those that it includes in quotes. OpenCL has no portable way
 * to hand a compiler headers, and the disk cache wants the whole text. A header is copied once. */
static void copy_file(struct source_writer *writer, const char *name, size_t length)
{
    const int index = find_file(name, length);
    if (writer->included[index] && name[length - 1] == 'h')
        return;
    writer->included[index] = true;

    static const char directive[] = "\n#include \"";
    const char *text = embedded_files[index].text;
    for (const char *found; (found = strstr(text, directive));) {
        fwrite(text, 1, (size_t)(found - text) + 1, writer->out);
        const char *inner = found + sizeof directive - 1;
        const size_t inner_length = strcspn(inner, "\"");
        copy_file(writer, inner, inner_length);
        text = inner + inner_length + 1;
    }
    fputs(text, writer->out);
}

void source_include(struct source_writer *writer, const char *name)
{
    copy_file(writer, name, strlen(name));
}

void source_include_type(struct source_writer *writer, int type)
{
    char name[16];
    snprintf(name, sizeof name, "%s.h", dtype_table[type].suffix);
    source_include(writer, name);
}

void source_include_dialect(struct source_writer *writer, enum kernel_dialect dialect)
{
    source_include(writer, dialect_files[dialect]);
}

static void write_fixed(struct source_writer *writer, enum kernel_dialect dialect, int group_size,
                        const struct fixed_kernel *kernel)
{
    const char *type = dtype_table[kernel->type].suffix;
    const bool multiplies = kernel->operation == FIXED_MULTIPLY;
    source_include_type(writer, kernel->type);
    fprintf(writer->out,
            "#define K_NAME " KERNEL_NAME "\n#define K_GROUP_SIZE %d\n#define K_ITEMS %d\n"
            "#define T k_%s\n#define TYPED(name) name##_%s\n#define K_SIZE %d\n",
            group_size, kernel->items, type, type, dtype_size(kernel->type));
    if (kernel->operation != FIXED_NONE)
        fprintf(writer->out, "#define K_OPERATION k_%s_%s\n#define K_MULTIPLIES %d\n",
                op_table[multiplies ? OP_multiply : OP_add].name, type, multiplies);
    source_include_dialect(writer, dialect);
    source_include(writer, "entry.h");
    source_include(writer, kernel->file);
}

static bool open_text(struct source_writer *writer)
{
    writer->out = open_memstream(&writer->text, &writer->length);
    /* A memory stream that cannot grow drops text without setting its error indicator. */
    errno = 0;
    return writer->out != NULL;
}

static char *close_text(struct source_writer *writer)
{
    const bool failed = errno == ENOMEM;
    if (fclose(writer->out) == 0 && !failed)
        return writer->text;
    free(writer->text);
    return NULL;
}

char *source_generate(enum kernel_dialect dialect, const struct kernel_key *key)
{
    struct source_writer writer = {.variant = &key->variant, .code = key->code};
    if (!open_text(&writer))
        return NULL;
    source_write_program(&writer, dialect);
    return close_text(&writer);
}

char *source_generate_fixed(enum kernel_dialect dialect, int group_size,
                            const struct fixed_kernel *kernel)
{
    struct source_writer writer = {0};
    if (!open_text(&writer))
        return NULL;
    write_fixed(&writer, dialect, group_size, kernel);
    return close_text(&writer);
}

char *source_generate_file(enum kernel_dialect dialect, int group_size,
                           void (*write_definitions)(FILE *out), const char *file)
{
    struct source_writer writer = {0};
    if (!open_text(&writer))
        return NULL;
    fprintf(writer.out, "#define K_NAME " KERNEL_NAME "\n#define K_GROUP_SIZE %d\n", group_size);
    write_definitions(writer.out);
    source_include_dialect(&writer, dialect);
    source_include(&writer, file);
    return close_text(&writer);
}
