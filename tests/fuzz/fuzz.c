#include "tests/fuzz/fuzz.h"

#include "tests/support/notation.h"

#include <stdio.h>
#include <stdlib.h>

bool fuzz_is_verbose;
char fuzz_folder[64];

void fuzz_start(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", true);
    setvbuf(stdout, NULL, _IOLBF, 0);
    make_folder(fuzz_folder, sizeof fuzz_folder);
    if (fuzz_target.start)
        fuzz_target.start();
}

void fuzz_stop(void)
{
    if (fuzz_target.stop)
        fuzz_target.stop();
    remove_folder(fuzz_folder);
}

void fuzz_take_texts(fuzz_input *take, const char *const *texts)
{
    for (; *texts; texts++)
        take((const uint8_t *)*texts, strlen(*texts));
}

void fuzz_take_notations(fuzz_input *take, const char *const *notations)
{
    for (; *notations; notations++) {
        struct writer writer = {0};
        write_notation(&writer, *notations);
        take((const uint8_t *)writer.data, writer.size);
        writer_free(&writer);
    }
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[sizeof fuzz_folder + sizeof "/input"];
    snprintf(path, sizeof path, "%s/input", fuzz_folder);
    remove(path); /* a file system may flush a file that is truncated and written again */
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

void fuzz_require_message(const char *text)
{
    assert_true(text[0]);
    for (const char *next = text; *next; next++)
        if ((unsigned char)*next < ' ' || *next == 0x7f)
            fail_msg("a control character is in the message \"%s\"", text);
}
