#include "client/cli/published.h"

#include "client/cli/output.h"
#include "client/src/chain.h"
#include "client/src/published.h"

#include <signal.h>
#include <stdlib.h>

static ad_status report(ad_status status, struct error *error)
{
    if (status != AD_OK)
        *error = *chain_error();
    return status;
}

static _Atomic(ad_session *) transferring;
static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
    ad_interrupt(transferring); // NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe there
}

static bool on_progress(void *context, const ad_transfer *transfer)
{
    return ad_progress_bar(context, transfer) && !caught;
}

/* The first signal lets the transfer clean up after itself, and a second one does not. */
static void watch_transfer(ad_session *session)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    transferring = session;
    ad_set_progress(session, on_progress, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND}, old;
        sigemptyset(&action.sa_mask);
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

/* Takes the array. A shell stops its loop only if the program dies of the signal. */
static ad_status end_transfer(ad_session *session, ad_array *x, ad_status status,
                              struct error *error)
{
    report(status, error);
    transferring = NULL;
    if (caught) {
        ad_disconnect(session);
        raise(caught);
    }
    ad_release(x);
    return status;
}

ad_status run_put(ad_session *session, const struct command_line *line, struct error *error)
{
    watch_transfer(session);
    ad_array *x = ad_load(session, line->arguments[0]);
    const unsigned flags = AD_PERSIST | (line->options & OPTION_PUBLIC ? AD_PUBLIC : 0);
    const ad_status status = caught ? AD_OK : ad_publish(line->arguments[1], x, flags);
    return end_transfer(session, x, status, error);
}

ad_status run_get(ad_session *session, const struct command_line *line, struct error *error)
{
    watch_transfer(session);
    ad_array *x = published_attach(session, line->arguments[0], NULL);
    return end_transfer(session, x, caught ? AD_OK : ad_save(x, line->arguments[1]), error);
}

ad_status run_rm(ad_session *session, const struct command_line *line, struct error *error)
{
    return report(ad_unpublish(session, line->arguments[0]), error);
}

/* The rows of all pages, which point into their replies. */
struct listing {
    msgpack_object rows;
    struct reply *pages;
    size_t page_count;
};

static void write_cursor(struct writer *writer, const void *context)
{
    static const char *const keys[] = {"owner", "name"};
    const msgpack_object_array *rows = context;
    write_array(writer, rows->size ? 2 : 0);
    for (int i = 0; i < 2 && rows->size; i++) {
        const msgpack_object *part = read_entry(&rows->ptr[rows->size - 1], keys[i]);
        if (part && part->type == MSGPACK_OBJECT_STR)
            write_text(writer, part->via.str.ptr, part->via.str.size);
        else
            write_uint(writer, 0); /* which the daemon refuses, where nil would start over */
    }
}

static ad_status add_page(ad_session *session, struct listing *listing, size_t *added,
                          struct error *error)
{
    msgpack_object_array *rows = &listing->rows.via.array;
    struct reply *pages = realloc(listing->pages, (listing->page_count + 1) * sizeof *pages);
    if (!pages)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for the list");
    listing->pages = pages;
    struct reply *page = &pages[listing->page_count++];
    *page = (struct reply){0};
    if (session_request(session, "published", write_cursor, rows, page, error) != AD_OK)
        return error->status;

    *added = list_size(reply_result(page));
    msgpack_object *items = realloc(rows->ptr, (rows->size + *added + 1) * sizeof *items);
    if (!items)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for the list");
    rows->ptr = items;
    for (size_t i = 0; i < *added; i++)
        items[rows->size++] = reply_result(page)->via.array.ptr[i];
    return AD_OK;
}

ad_status run_ls(ad_session *session, const struct command_line *line, struct error *error)
{
    static const struct table_column columns[] = {
        {"OWNER", "owner", CELL_PLAIN},        {"NAME", "name", CELL_PLAIN},
        {"TYPE", "dtype", CELL_PLAIN},         {"SHAPE", "shape", CELL_SHAPE},
        {"SIZE", "bytes", CELL_BYTES},         {"PUBLIC", "public", CELL_PLAIN},
        {"FILE", "file", CELL_PLAIN},          {"DEVICE", "device", CELL_PLAIN},
        {"PUBLISHED", "published", CELL_TIME}, {0},
    };
    struct listing listing = {.rows = {.type = MSGPACK_OBJECT_ARRAY, .via.array = {0}}};
    ad_status status = AD_OK;
    for (size_t added = 1; added > 0 && status == AD_OK;)
        status = add_page(session, &listing, &added, error);
    if (status == AD_OK && line->options & OPTION_JSON) {
        output_json(&listing.rows);
        putchar('\n');
    } else if (status == AD_OK) {
        output_table(columns, &listing.rows);
    }
    for (size_t i = 0; i < listing.page_count; i++)
        reply_free(&listing.pages[i]);
    free(listing.pages);
    free(listing.rows.via.array.ptr);
    return status;
}
