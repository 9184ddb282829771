/* Probing, allocation and transfers. */
#include "tests/backend/fixture.h"

#include <string.h>

void the_device_is_described(void)
{
    const struct device_info *info = &fixture.info;
    assert_int_equal(fixture.backend->abi, BACKEND_ABI);
    assert_true(info->description[0] && info->identity[0]);
    assert_in_range(info->largest_buffer_bytes, 1 << 20, info->memory_bytes);
    assert_true(info->slice_instructions > 0 && info->slice_multiply_adds > 0);
}

void transfers_respect_offsets(void)
{
    const size_t sizes[] = {256, (1 << 20) + 256, (5 << 20) + 256};
    for (int i = 0; i < COUNT(sizes); i++) {
        const struct buffer buffer = buffer_make(NULL, sizes[i]);
        const size_t offset = sizes[i] - 5;
        char end[6];
        expect_ok(fixture.backend->upload(fixture.context, buffer.memory, offset, "abc", 3,
                                          &fixture.error));
        expect_ok(fixture.backend->download(fixture.context, buffer.memory, offset - 1, end,
                                            sizeof end, &fixture.error));
        expect_ok(fixture.backend->finish(fixture.context, &fixture.error));
        assert_memory_equal(end, "\377abc\377\377", sizeof end);
    }
}

static void start_download(struct buffer buffer, size_t offset, void *host, size_t bytes)
{
    expect_ok(fixture.backend->download(fixture.context, buffer.memory, offset, host, bytes,
                                        &fixture.error));
}

/* Polls first, as the daemon does. */
static void await_end(void)
{
    while (fixture.backend->is_finished && !fixture.backend->is_finished(fixture.context))
        continue;
    expect_ok(fixture.backend->finish(fixture.context, &fixture.error));
}

void small_downloads_arrive_in_any_number(void)
{
    enum { MOST = 100, ROOM = 4104 };
    static const struct {
        int count;
        size_t bytes;
    } rows[] = {{1, 1}, {MOST, 2}, {5, 7}, {12, 4093}, {5, 4096}, {2, 4097}};
    static char places[MOST][ROOM];
    const struct buffer buffer = buffer_scrambled(ROOM, 1000);
    for (int row = 0; row < COUNT(rows); row++) {
        const size_t bytes = rows[row].bytes;
        memset(places, '-', sizeof places);
        for (int i = 0; i < rows[row].count; i++)
            start_download(buffer, (size_t)i, places[i], bytes);
        await_end();
        for (int i = 0; i < rows[row].count; i++) {
            assert_memory_equal(places[i], (char *)buffer.host + i, bytes);
            assert_int_equal(places[i][bytes], '-');
        }
    }
}

void awaited_results_are_downloaded(void)
{
    const int64_t lengths[] = {1000, 1 << 18};
    for (int i = 0; i < COUNT(lengths); i++) {
        const struct buffer terms = buffer_scrambled(lengths[i], 8);
        struct draft draft = {.box = {1, 1, {1, lengths[i]}, false}, .is_awaited = true};
        const int term = draft_load(&draft, AD_FLOAT32, terms, box_dense(&draft.box, 2));
        const struct buffer sum = draft_reduce(&draft, REDUCE_SUM, term, 0);
        const struct buffer most = draft_reduce(&draft, REDUCE_MAX, term, 0);
        float expected = 0, found[3];
        for (int64_t n = 0; n < lengths[i]; n++)
            expected += ((float *)terms.host)[n];
        draft_run(&draft);
        start_download(sum, 0, &found[0], sizeof(float));
        start_download(sum, 0, &found[1], sizeof(float));
        draft_run(&draft);
        start_download(most, 0, &found[2], sizeof(float));
        await_end();
        assert_memory_equal(found, ((float[]){expected, expected, 8}), sizeof found);
    }

    /* A result within a word, and one that is overwritten before it is read. */
    const struct buffer pair = buffer_make(NULL, 2 * sizeof(int16_t));
    struct draft draft = {.box = {1, 0, {1}, false}, .is_awaited = true};
    draft_store(&draft, draft_scalar(&draft, AD_INT16, (union scalar){.i16 = -7}), pair,
                (struct layout){1, {1}});
    int16_t found[2];
    draft_run(&draft);
    start_download(pair, sizeof *found, &found[0], sizeof *found);
    draft_run(&draft);
    buffer_upload(pair);
    start_download(pair, sizeof *found, &found[1], sizeof *found);
    await_end();
    assert_memory_equal(found, ((int16_t[]){-7, -1}), sizeof found);
}

void lack_of_memory_is_a_status(void)
{
    void *memory;
    assert_int_equal(
        fixture.backend->allocate(fixture.context, (size_t)1 << 60, &memory, &fixture.error),
        AD_ERROR_MEMORY);

    const uint64_t launches = fixture.backend->counters(fixture.context).launches;
    struct draft draft = {.box = {1, 0, {3}, false}};
    const struct buffer out =
        draft_result(&draft, draft_scalar(&draft, AD_INT16, (union scalar){.i16 = -7}));
    draft_run(&draft);
    assert_memory_equal(buffer_download(out), ((int16_t[]){-7, -7, -7}), out.bytes);
    assert_true(fixture.backend->counters(fixture.context).launches > launches);
}
