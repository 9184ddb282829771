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
