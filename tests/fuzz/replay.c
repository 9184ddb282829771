/* Runs a target without libFuzzer: on the files that are named, or else on its seeds and on damaged
 * copies of them, which are the same every time. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int input_count;

/* Runs a copy in which up to so many bytes are changed. */
static void run_copy(const uint8_t *data, size_t size, int changes, uint64_t *state)
{
    uint8_t *copy = malloc(size ? size : 1);
    assert_non_null(copy);
    memcpy(copy, data, size);
    for (int i = 0; i < changes && size > 0; i++) {
        const uint8_t other = copy[fuzz_random(state) % size];
        const uint64_t bits = fuzz_random(state);
        copy[fuzz_random(state) % size] = bits & 0x100 ? (uint8_t)bits : other;
    }
    fuzz_target.run(copy, size);
    free(copy);
    input_count++;
}

static void run_seed(const uint8_t *data, size_t size)
{
    uint64_t state = size;
    run_copy(data, size, 0, &state);
    for (int i = 0; i < fuzz_target.variants; i++)
        run_copy(data, i % 4 ? size : fuzz_random(&state) % (size + 1), i % 4, &state);
}

static void run_file(const char *path)
{
    static uint8_t data[1 << 21];
    FILE *file = fopen(path, "re");
    if (!file)
        fail_msg("cannot read %s", path);
    const size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    run_copy(data, size, 0, NULL);
}

int main(int argc, char **argv)
{
    fuzz_is_verbose = argc == 2;
    fuzz_start();
    for (int i = 1; i < argc; i++)
        run_file(argv[i]);
    if (argc == 1)
        fuzz_target.list_seeds(run_seed);
    fuzz_stop();
    printf("%d inputs passed\n", input_count);
    return input_count == 0;
}
