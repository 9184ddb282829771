/* Hands a target to libFuzzer. If the last argument is a folder, the seeds are put there first. */
#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const char *corpus;

static void save_seed(const uint8_t *data, size_t size)
{
    static int count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%d", corpus, count++);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    struct stat facts;
    corpus = (*argv)[*argc - 1];
    const bool exists = *argc > 1 && stat(corpus, &facts) == 0;
    fuzz_is_verbose = exists && S_ISREG(facts.st_mode) && *argc == 2;
    fuzz_start();
    atexit(fuzz_stop);
    if (exists && S_ISDIR(facts.st_mode))
        fuzz_target.list_seeds(save_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_target.run(data, size);
    return 0;
}

/* libFuzzer's own insertions and removals would shift every later record. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const size_t width = fuzz_target.record_bytes;
    if (width == 0 || capacity < width)
        return LLVMFuzzerMutate(data, size, capacity);
    uint64_t state = seed;
    const size_t count = size / width, place = count ? fuzz_random(&state) % count : 0;
    uint8_t *record = data + place * width;
    const size_t rest = (count - place) * width;
    const unsigned choice = count ? fuzz_random(&state) % 8 : 0;
    const size_t added = (1 + fuzz_random(&state) % 4) * width;
    if (choice < 3 && count * width + added <= capacity) {
        memmove(record + added, record, rest);
        for (size_t i = 0; i < added; i++)
            record[i] = (uint8_t)fuzz_random(&state);
        return count * width + added;
    }
    if (choice == 3 && count > 1) {
        memmove(record, record + width, rest - width);
        return (count - 1) * width;
    }
    for (unsigned i = 0; i <= choice % 4; i++) /* the first bytes matter most */
        record[fuzz_random(&state) % (1 + fuzz_random(&state) % width)] =
            (uint8_t)fuzz_random(&state);
    return count * width;
}

/* The start of one input and the end of another. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *result, size_t capacity,
                                 unsigned seed)
{
    const size_t width = fuzz_target.record_bytes ? fuzz_target.record_bytes : 1;
    uint64_t state = seed;
    size_t head = fuzz_random(&state) % (first_size + 1);
    head = (head < capacity ? head : capacity) / width * width;
    const size_t skipped = fuzz_random(&state) % (second_size + 1) / width * width;
    const size_t room = capacity - head, rest = second_size - skipped;
    const size_t tail = rest < room ? rest : room;
    memcpy(result, first, head);
    memcpy(result + head, second + skipped, tail);
    return head + tail;
}
