#include "client/cli/sample.h"

#include "client/cli/output.h"
#include "client/cli/status.h"
#include "client/src/clock.h"

#include <stdlib.h>

static uint64_t figure(const msgpack_object *row, const char *key)
{
    uint64_t value;
    return read_uint(read_entry(row, key), &value) ? value : 0;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static struct phrase name_of(const msgpack_object *row)
{
    struct phrase name;
    const bool has_name = read_string(read_entry(row, "user"), name.text, sizeof name.text) ||
                          read_string(read_entry(row, "name"), name.text, sizeof name.text);
    return has_name ? name : (struct phrase){""};
}

/* A session has a number, and a user or a device has a name. */
static int compare_identities(const void *a, const void *b)
{
    const int order = compare_numbers(figure(a, "id"), figure(b, "id"));
    return order ? order : strcmp(name_of(a).text, name_of(b).text);
}

static const char *sort_key; /* qsort passes no context */

static int compare_figures(const void *a, const void *b)
{
    int order = compare_numbers(figure(b, sort_key), figure(a, sort_key));
    if (order == 0)
        order = compare_numbers(figure(b, "bytes"), figure(a, "bytes"));
    return order ? order : compare_identities(a, b);
}

static msgpack_object_array rows_of(const struct sample *sample, const char *list)
{
    static msgpack_object none; /* qsort and bsearch do not take NULL */
    const msgpack_object *rows = read_entry(reply_result(&sample->reply), list);
    return list_size(rows) ? rows->via.array : (msgpack_object_array){0, &none};
}

static bool add_percentages(struct sample *now, const struct sample *before, const char *list)
{
    const msgpack_object_array rows = rows_of(now, list), old_rows = rows_of(before, list);
    qsort(old_rows.ptr, old_rows.size, sizeof *old_rows.ptr, compare_identities);
    for (msgpack_object *row = rows.ptr; row < rows.ptr + rows.size; row++) {
        const msgpack_object *old =
            bsearch(row, old_rows.ptr, old_rows.size, sizeof *row, compare_identities);
        if (!old)
            continue;
        const double share = (double)(figure(row, "busy_ns") - figure(old, "busy_ns")) /
                             (double)(now->taken_ns - before->taken_ns);
        const msgpack_object percent = {MSGPACK_OBJECT_POSITIVE_INTEGER,
                                        .via.u64 = (uint64_t)(share * 200 + 1) / 2};
        if (!status_annotate(&now->reply, row, "busy_percent", percent))
            return false;
    }
    return true;
}

ad_status sample_renew(struct sample *sample, ad_session *session, struct error *error)
{
    struct sample now = {.taken_ns = clock_now()};
    if (status_fetch(session, &now.reply, error) != AD_OK)
        return error->status;
    const bool is_whole = add_percentages(&now, sample, "devices") &&
                          add_percentages(&now, sample, "users") &&
                          add_percentages(&now, sample, "sessions");
    reply_free(&sample->reply);
    *sample = now;
    return is_whole ? AD_OK : error_set(error, AD_ERROR_MEMORY, "out of host memory");
}

void sample_sort(struct sample *sample, const char *key)
{
    const msgpack_object_array lists[] = {rows_of(sample, "users"), rows_of(sample, "sessions")};
    sort_key = key;
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        qsort(lists[i].ptr, lists[i].size, sizeof *lists[i].ptr, compare_figures);
}
