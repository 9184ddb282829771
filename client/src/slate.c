#include "client/src/slate.h"

#include "client/src/platform.h"
#include "client/src/session.h"

enum { WORTHWHILE_READS = 16 }; /* they lose about as much time as making a slate takes */

static ad_status map(void *context, const msgpack_object *result, struct error *error)
{
    (void)result, (void)error;
    struct connection *connection = context;
    connection->slate = platform_map_slate(connection->descriptor, sizeof(struct slate));
    descriptor_close(&connection->descriptor);
    return AD_OK;
}

void slate_note_download(ad_session *session, size_t bytes)
{
    struct slate_order *order = &session->slate_order;
    struct connection *connection = &session->connection;
    if (bytes > SLATE_BYTES || !session->window.offered || order->small_reads == WORTHWHILE_READS ||
        ++order->small_reads < WORTHWHILE_READS)
        return;
    struct error ignored; /* without a slate the results only come later */
    order->request = (struct request){.handler = map, .context = connection};
    request_begin(connection, &order->request, "slate");
    write_array(&connection->output, 0);
    request_commit(connection, &order->request, &ignored);
}

static void set_watching(struct connection *connection, bool is_watching)
{
    if (connection->is_watching == is_watching)
        return;
    write_notification(&connection->output, "watch");
    write_array(&connection->output, 2);
    write_array(&connection->output, 0);
    write_bool(&connection->output, is_watching);
    struct error error;
    if (connection_commit(connection, &error) == AD_OK)
        connection->is_watching = is_watching;
    else if (!is_watching && !connection->is_lost) /* a response might never come */
        connection_fail(connection, &error);
}

void slate_look(struct connection *connection, bool came_soon)
{
    const uint64_t mark = slate_mark(connection->slate);
    if (mark != connection->slate_mark) {
        const struct slate_entry entry = slate_read(connection->slate, mark);
        connection->slate_mark = mark;
        connection->is_lively = true;
        request_deliver_early(connection, &entry);
        if (came_soon && !connection->requests)
            set_watching(connection, true);
    } else if (!came_soon && connection->is_watching) {
        set_watching(connection, false);
        connection_push(connection);
        connection->is_lively = false;
    }
}

void slate_allow_for_others(struct connection *connection)
{
    if (connection->requests && connection->requests->next)
        set_watching(connection, false);
}
