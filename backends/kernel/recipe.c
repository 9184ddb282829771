#include "backends/kernel/recipe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DISK_BYTES = 512 << 20 };

_Static_assert(sizeof(struct fixed_kernel) < sizeof(struct kernel_variant),
               "a key's length tells its kind");

const struct recipe interpreter_recipe = {"", 1};

struct kernel_disk recipe_disk(const struct workshop *workshop)
{
    return (struct kernel_disk){.folder = workshop->cache_dir, .limit_bytes = DISK_BYTES};
}

static ad_status lack_of_memory(struct error *error)
{
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for a kernel");
}

static char *generate(const struct workshop *workshop, struct recipe recipe)
{
    const enum kernel_dialect dialect = workshop->driver->dialect;
    if (recipe.bytes == interpreter_recipe.bytes)
        return interpreter_source(dialect, workshop->group_size);
    if (recipe.bytes == sizeof(struct fixed_kernel))
        return source_generate_fixed(dialect, workshop->group_size, recipe.key);
    struct kernel_key key;
    memcpy(&key, recipe.key, recipe.bytes);
    return source_generate(dialect, &key);
}

static ad_status copy_binary(const struct kernel_binary *from, struct kernel_binary *to,
                             struct error *error)
{
    *to = (struct kernel_binary){malloc(from->size), from->size};
    if (!to->bytes)
        return lack_of_memory(error);
    memcpy(to->bytes, from->bytes, from->size);
    return AD_OK;
}

ad_status recipe_make(const struct workshop *workshop, struct kernel_disk *disk,
                      struct recipe recipe, bool afresh, struct kernel_binary *binary,
                      bool *has_compiled, struct error *error)
{
    *has_compiled = false;
    if (recipe.bytes == interpreter_recipe.bytes && workshop->interpreter.size && !afresh)
        return copy_binary(&workshop->interpreter, binary, error);

    char *source = generate(workshop, recipe), *disk_key;
    if (!source || asprintf(&disk_key, "%s\n%s", workshop->toolchain, source) < 0) {
        free(source);
        return lack_of_memory(error);
    }
    ad_status status = AD_OK;
    if (afresh || !disk->folder || !disk_read(disk, disk_key, binary)) {
        status = workshop->driver->compile(workshop->device, source, binary, error);
        *has_compiled = status == AD_OK;
    }
    if (*has_compiled && disk->folder)
        disk_write(disk, disk_key, binary);
    free(disk_key);
    free(source);
    return status;
}
