/* The library's reading of what a daemon sends. The input is a script, as in script.h, and its
 * first byte also picks the calls that the program makes. */
#include "proto/wire.h"
#include "tests/fuzz/script.h"

#include <stdio.h>
#include <stdlib.h>

static void check(ad_status status)
{
    if (fuzz_is_verbose)
        puts(status == AD_OK ? "success" : ad_last_error());
    if (status != AD_OK)
        assert_true(ad_last_error()[0]);
}

/* The shape of these arrays is the daemon's word. */
static void use(ad_array *x)
{
    char *text = NULL;
    check(ad_format(ad_add(x, x), 3, &text));
    free(text);
}

static void call_read(ad_session *session)
{
    int64_t elements[3];
    check(ad_download(ad_arange(session, 0, 3, 1, AD_INT64, NULL), elements, sizeof elements));
}

static void call_figures(ad_session *session)
{
    check(ad_memory_info(session, NULL, &(ad_memory){0}));
    for (int i = 0; i < ad_device_count(session); i++)
        assert_true(ad_device_name(session, i) && ad_device_description(session, i));
}

static void call_attach(ad_session *session)
{
    use(ad_attach(session, "name", NULL));
}

static void call_sized(ad_session *session)
{
    use(ad_unique_values(ad_arange(session, 0, 3, 1, AD_INT64, NULL)));
}

static void call_transfer(ad_session *session)
{
    static char bytes[WIRE_MAX_CHUNK + 8];
    ad_array *x = ad_asarray(session, bytes, 1, (int64_t[]){sizeof bytes}, AD_INT8, NULL);
    check(ad_download(x, bytes, sizeof bytes));
}

/* Enough of them to ask for a slate. */
static void call_items(ad_session *session)
{
    ad_array *x = ad_arange(session, 0, 1, 1, AD_INT8, NULL);
    for (int i = 0; i < 9; i++)
        check(ad_item_i64(x, &(int64_t){0}));
}

enum { READ, FIGURES, ATTACH, SIZED, TRANSFER, ITEMS };
static void (*const calls[])(ad_session *session) = {call_read,  call_figures,  call_attach,
                                                     call_sized, call_transfer, call_items};

static void run(const uint8_t *data, size_t size)
{
    if (size == 0)
        return;
    ad_session *session = ad_connect_with_token(script_start(data, size), "token");
    check(session ? AD_OK : ad_last_status());
    /* Later rounds meet what an earlier failure has left. */
    for (int round = 0; round < 3 && session; round++) {
        ad_scope_begin();
        calls[(data[0] >> SCRIPT_OWN_BITS) % FUZZ_COUNT(calls)](session);
        ad_scope_end();
    }
    ad_disconnect(session);
    script_end();
}

#define HELLO SCRIPT_HELLO
#define ERROR(code) "{'code': '" code "', 'message': 'why'}"
#define ITEMS_OF(a, b, c) "[1, " #a ", nil, #1] [1, " #b ", nil, #1] [1, " #c ", nil, #1] "

static void list_seeds(fuzz_input *take)
{
    static const struct {
        int calls, flags;
        const char *lines[8];
    } seeds[] = {
        {READ, 0, {"[1, 1, " ERROR("denied") ", nil]"}},
        {READ, 0, {HELLO("1"), "[1, 2, nil, #24] [1, 3, " ERROR("index") ", nil] [2, 'news', []]"}},
        {READ, 0, {HELLO("1"), "[1, 2, {'code': 'index', 'message': ''}, nil]"}},
        {READ, SCRIPT_TRICKLES, {HELLO("1"), "=<940102c0c600000018>", "#22"}},
        {READ, 0, {HELLO("1"), "[2, 'error', [" ERROR("connection") "]]", HELLO("3")}},
        {READ, 0, {HELLO("1"), "drop", HELLO("3"), "[1, 4, nil, #24]"}},
        {READ,
         SCRIPT_IS_REMOTE,
         {HELLO("1"), "[2, 'ack', [[], 40]]", "drop", "[1, 0, nil, {'received': 50}]",
          "[1, 2, nil, #24]", "drop", "[1, 0, " ERROR("missing") ", nil]"}},
        {READ, SCRIPT_IS_REMOTE, {"drop", "[1, 0, " ERROR("missing") ", nil]", HELLO("1")}},
        {FIGURES,
         0,
         {HELLO("1"), "[1, 2, nil, {'bytes_in_use': 1, 'buffers_in_use': 2, 'bytes_allocated': 3, "
                      "'buffers_allocated': 4, 'bytes_limit': 5, 'session_bytes': 6}]"}},
        {ATTACH,
         0,
         {HELLO("1"), "[1, 2, nil, {'shape': [2, 3], 'dtype': 'float16', 'device': 'cuda:0'}]",
          "[1, 3, nil, #12]",
          "[1, 4, nil, {'shape': [4294967296, 0], 'dtype': 'complex64', 'device': 'cpu'}]"}},
        {SIZED, 0, {HELLO("1"), "[1, 2, nil, 2] [1, 3, nil, #16] [1, 4, nil, 4294967296]"}},
        {TRANSFER,
         SCRIPT_PASSES_MEMORY,
         {HELLO("1"), "[1, 2, nil, nil] [1, 3, nil, 2097152] [1, 4, nil, nil] [1, 5, nil, nil]",
          "[1, 6, nil, nil] [1, 7, nil, nil]"}},
        {TRANSFER, SCRIPT_IS_REMOTE, {HELLO("1"), "[2, 'ack', [[], 1000000]] [1, 2, nil, nil]"}},
        {ITEMS,
         SCRIPT_PASSES_MEMORY,
         {HELLO("1"), ITEMS_OF(2, 3, 4) ITEMS_OF(5, 6, 7) ITEMS_OF(8, 9, 10) ITEMS_OF(11, 12, 13),
          ITEMS_OF(14, 15, 16) "[1, 17, nil, nil]" ITEMS_OF(18, 19, 20)}},
    };
    for (size_t i = 0; i < FUZZ_COUNT(seeds); i++)
        script_take(take, seeds[i].calls << SCRIPT_OWN_BITS | seeds[i].flags, seeds[i].lines);
}

const struct fuzz_target fuzz_target = {.run = run, .list_seeds = list_seeds, .variants = 100};
