/* The kernel caches, alone and under a runner whose driver only keeps count. */
#include "backends/kernel/cache.h"
#include "backends/kernel/runner.h"
#include "tests/backend/gpu/builder.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct context {
    struct backend_counters counters;
    int loaded, refusals;
    uint64_t next_group;
};

static char folder[64];

static int make_folder(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/arrayd-kernels-XXXXXX");
    return mkdtemp(folder) ? 0 : -1;
}

/* The caller frees the list. */
static glob_t list_folder(void)
{
    char pattern[sizeof folder + 2];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    return files;
}

static int remove_folder(void **state)
{
    (void)state;
    glob_t files = list_folder();
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    return rmdir(folder);
}

static int open_only_entry(void)
{
    glob_t files = list_folder();
    assert_int_equal(files.gl_pathc, 1);
    const int file = open(files.gl_pathv[0], O_RDWR);
    assert_true(file >= 0);
    globfree(&files);
    return file;
}

static void count_unload(void *owner, void *kernel)
{
    (void)owner;
    ++*(int *)kernel;
}

static void the_least_recently_used_kernel_leaves(void **state)
{
    (void)state;
    int unloads[4] = {0};
    struct kernel_cache *cache = cache_create(3, count_unload, NULL);
    for (int key = 0; key < 3; key++)
        assert_true(cache_insert(cache, &key, sizeof key, &unloads[key]));
    assert_ptr_equal(cache_find(cache, &(int){0}, sizeof(int)), &unloads[0]);
    assert_true(cache_insert(cache, &(int){3}, sizeof(int), &unloads[3]));
    for (int key = 0; key < 4; key++) {
        assert_int_equal(unloads[key], key == 1);
        assert_ptr_equal(cache_find(cache, &key, sizeof key), key == 1 ? NULL : &unloads[key]);
    }
    cache_destroy(cache);
    for (int key = 0; key < 4; key++)
        assert_int_equal(unloads[key], 1);
}

/* With room for one entry, every key falls in the same bucket. */
static void memory_compares_the_whole_key(void **state)
{
    (void)state;
    int unloads = 0;
    struct kernel_cache *cache = cache_create(1, count_unload, NULL);
    char key[sizeof(struct kernel_key)] = {0};
    assert_true(cache_insert(cache, key, sizeof key, &unloads));
    for (size_t i = 0; i < sizeof key; i++) {
        assert_null(cache_find(cache, key, i));
        key[i] = 1;
        assert_null(cache_find(cache, key, sizeof key));
        key[i] = 0;
    }
    assert_ptr_equal(cache_find(cache, key, sizeof key), &unloads);
    cache_destroy(cache);
}

static bool is_on_disk(const struct kernel_disk *disk, const char *key)
{
    struct kernel_binary binary = {0};
    const bool found = disk_read(disk, key, &binary);
    free(binary.bytes);
    return found;
}

/* Two keys with one hash would share a file. Renaming has the same effect. */
static void disk_compares_the_whole_key(void **state)
{
    (void)state;
    struct kernel_disk disk = {.folder = folder, .limit_bytes = 1 << 20};
    const struct kernel_binary binary = {"code", 4};
    disk_write(&disk, "key 1", &binary);
    disk_write(&disk, "key 2", &binary);
    assert_true(is_on_disk(&disk, "key 1") && is_on_disk(&disk, "key 2"));
    glob_t files = list_folder();
    assert_int_equal(files.gl_pathc, 2);
    assert_int_equal(rename(files.gl_pathv[0], files.gl_pathv[1]), 0);
    globfree(&files);
    assert_false(is_on_disk(&disk, "key 1") || is_on_disk(&disk, "key 2"));
}

static void any_damage_is_a_miss(void **state)
{
    (void)state;
    struct kernel_disk disk = {.folder = folder, .limit_bytes = 1 << 20};
    disk_write(&disk, "key", &(struct kernel_binary){"machine code", 12});
    const int file = open_only_entry();
    char bytes[64];
    const ssize_t size = read(file, bytes, sizeof bytes);
    assert_in_range(size, 12, sizeof bytes - 1);
    for (ssize_t i = 0; i < size; i++) {
        assert_int_equal(pwrite(file, &(char){(char)(bytes[i] ^ 1)}, 1, i), 1);
        assert_false(is_on_disk(&disk, "key"));
        assert_int_equal(ftruncate(file, i), 0);
        assert_false(is_on_disk(&disk, "key"));
        assert_int_equal(pwrite(file, bytes, (size_t)size, 0), size);
        assert_true(is_on_disk(&disk, "key"));
    }
    close(file);
}

static void age_entries(void)
{
    glob_t files = list_folder();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(files.gl_pathv[i], &status), 0);
        status.st_mtim.tv_sec -= 10;
        const struct timespec times[] = {status.st_mtim, status.st_mtim};
        assert_int_equal(utimensat(AT_FDCWD, files.gl_pathv[i], times, 0), 0);
    }
    globfree(&files);
}

static void the_folder_keeps_its_limit_and_what_is_used(void **state)
{
    (void)state;
    static char code[1000];
    struct kernel_disk disk = {.folder = folder, .limit_bytes = 17 * sizeof code};
    char key[16];
    for (int i = 0; i < 50; i++) {
        snprintf(key, sizeof key, "%d", i);
        disk_write(&disk, key, &(struct kernel_binary){code, sizeof code});
        age_entries();
        assert_true(is_on_disk(&disk, "0"));
        glob_t files = list_folder();
        assert_in_range(files.gl_pathc * sizeof code, 1, disk.limit_bytes * 9 / 8);
        globfree(&files);
    }
    assert_true(is_on_disk(&disk, key));
    assert_false(is_on_disk(&disk, "1"));
}

static ad_status compile(void *context, const char *source, struct kernel_binary *binary,
                         struct error *error)
{
    (void)context;
    (void)error;
    *binary = (struct kernel_binary){strdup(source), strlen(source) + 1};
    return AD_OK;
}

static ad_status load(void *device, const struct kernel_binary *binary, void **kernel,
                      struct error *error)
{
    struct context *context = device;
    assert_int_equal(strlen(binary->bytes) + 1, binary->size);
    if (context->refusals-- > 0)
        return error_set(error, AD_ERROR_BACKEND, "refused");
    context->loaded++;
    *kernel = context;
    return AD_OK;
}

static void unload(void *device, void *kernel)
{
    struct context *context = device;
    (void)kernel;
    context->loaded--;
}

static ad_status start(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error)
{
    (void)kernel;
    (void)error;
    assert_int_equal(splits, 1);
    assert_int_equal(arguments->block.grid.first_group, context->next_group);
    context->next_group += groups;
    return AD_OK;
}

/* Opens a runner and runs one program on three sizes. Returns the number of compilations. */
static uint64_t run_anew(const char *toolchain, const char *cache_dir, int refusals)
{
    static const struct kernel_driver driver = {.dialect = DIALECT_OPENCL,
                                                .compile = compile,
                                                .load = load,
                                                .unload = unload,
                                                .start = start};
    static struct builder builder;
    struct context context = {.refusals = refusals};
    const struct backend_options options = {.cache_dir = cache_dir, .threads = 1};
    const struct runner_setup setup = {&driver, &context, large_gpu, &context.counters,
                                       NULL,    &options, &context,  toolchain,
                                       {0},     NULL};
    struct runner *runner;
    struct error error;
    assert_int_equal(runner_create(&setup, &runner, &error), AD_OK);
    for (int64_t points = INT64_C(1) << 34; points <= INT64_C(1) << 36; points *= 2) {
        const struct operand dense = {.strides = {1}};
        struct schedule schedule;
        build_box(&builder, 1, 0, &points);
        build_store(&builder, build_index(&builder, dense), dense);
        schedule_choose(&large_gpu, &builder.launch, true, &schedule);
        context.next_group = 0;
        assert_int_equal(runner_run(runner, &builder.launch, &error), AD_OK);
        assert_int_equal(context.next_group, schedule.groups);
    }
    assert_int_equal(context.loaded, 1);
    runner_destroy(runner);
    assert_int_equal(context.loaded, 0);
    return context.counters.compilations;
}

static void kernels_outlive_a_runner(void **state)
{
    (void)state;
    assert_int_equal(run_anew("one", folder, 0), 1);
    assert_int_equal(run_anew("one", folder, 0), 0);
    assert_int_equal(run_anew("another", folder, 0), 1);
    assert_int_equal(run_anew("one", NULL, 0), 1);
    assert_int_equal(run_anew("one", "/dev/null/absent", 0), 1);
}

static void damaged_and_refused_entries_are_rebuilt(void **state)
{
    (void)state;
    assert_int_equal(run_anew("one", folder, 0), 1);
    const int file = open_only_entry();
    assert_int_equal(write(file, "", 1), 1);
    close(file);
    assert_int_equal(run_anew("one", folder, 0), 1);
    assert_int_equal(run_anew("one", folder, 0), 0);
    assert_int_equal(run_anew("one", folder, 1), 1);
}

int main(void)
{
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_kernel_leaves),
        cmocka_unit_test(memory_compares_the_whole_key),
        IN_FOLDER(disk_compares_the_whole_key),
        IN_FOLDER(any_damage_is_a_miss),
        IN_FOLDER(the_folder_keeps_its_limit_and_what_is_used),
        IN_FOLDER(kernels_outlive_a_runner),
        IN_FOLDER(damaged_and_refused_entries_are_rebuilt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
