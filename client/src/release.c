/* The end of arrays. What is sent depends on the calls alone, so that results never depend on
 * timing; only the moment of sending is a guess. */
#include "client/src/array.h"

#include <stdlib.h>

void array_write_release(struct writer *writer, size_t count)
{
    static const char head[] = "\x93\x02\xa7release\x92\x90"; /* [2, "release", [[], */
    write_packed(writer, head, sizeof head - 1);
    write_array(writer, count);
}

/* Returns whether the release should be sent at once. */
static bool dispose(ad_array *array)
{
    ad_session *session = array->session;
    ad_array *base = array->base;
    handles_give_back(&session->handles, array->argument.handle);
    if (array != base)
        spares_give(&session->spare_arrays, array);
    if (--base->sharers > 0)
        return false;
    const bool urgent =
        footprint_release(&base->footprint, &session->ledger, session->connection.sent_ever);
    spares_give(&session->spare_arrays, base);
    return urgent;
}

static void release_in_session(ad_session *session, ad_array *list, size_t count)
{
    struct connection *connection = &session->connection;
    bool urgent = false;
    session_lock(session);
    /* A daemon that does not know the next operation would spoil any views of its result handle. */
    const bool is_revocable = count == 1 && list->base->sharers == 1;
    const size_t start = connection->committed;
    session->revocable_handle = list->argument.handle;
    for (size_t left = count; left > 0;) {
        const size_t batch = left < ARRAY_MAX_LIST ? left : ARRAY_MAX_LIST;
        array_write_release(&connection->output, batch);
        for (size_t i = 0; i < batch && list; i++) {
            ad_array *array = list;
            list = array->older;
            write_uint(&connection->output, array->argument.handle);
            urgent |= dispose(array);
        }
        /* If the message is lost, the daemon releases each array when its handle is next used. */
        struct error ignored;
        connection_commit(connection, &ignored);
        left -= batch;
    }
    if (is_revocable)
        connection->revocable = connection->committed - start;
    session_send(session, urgent);
    session_unlock_and_drop(session, count);
}

void array_release_list(ad_array *list)
{
    while (list) {
        ad_session *session = list->session;
        ad_array *taken = NULL, **taken_end = &taken;
        size_t count = 0;
        for (ad_array **link = &list; *link;) {
            ad_array *array = *link;
            if (array->session && array->session != session) {
                link = &array->older;
                continue;
            }
            *link = array->older;
            if (array->session) {
                *taken_end = array;
                taken_end = &array->older;
                count++;
            } else {
                free(array);
            }
        }
        *taken_end = NULL;
        if (count > 0)
            release_in_session(session, taken, count);
    }
}
