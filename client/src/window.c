#include "client/src/window.h"

#include "client/src/platform.h"
#include "client/src/transport.h"

#include <sys/mman.h>

static ad_status map(void *context, const msgpack_object *result, struct error *error)
{
    struct window *window = context;
    uint64_t bytes;
    if (!read_uint(result, &bytes))
        return request_malformed("window", error);

    const uint64_t chunks = bytes / WIRE_MAX_CHUNK;
    const int count = chunks < WINDOW_MAX_SLOTS ? (int)chunks : WINDOW_MAX_SLOTS;
    window->memory =
        platform_map_window(window->connection->descriptor, (size_t)count * WIRE_MAX_CHUNK);
    descriptor_close(&window->connection->descriptor);
    window->slot_count = window->memory ? count : 0;
    for (int i = 0; i < window->slot_count; i++)
        window->slots[i].offset = (size_t)i * WIRE_MAX_CHUNK;
    return AD_OK;
}

ad_status window_open(struct window *window, struct connection *connection, const struct wait *wait,
                      struct error *error)
{
    if (window->offered && !window->asked) {
        window->connection = connection;
        window->request = (struct request){.handler = map, .context = window};
        request_begin(connection, &window->request, "window");
        write_array(&connection->output, 0);
        const ad_status status = request_commit(connection, &window->request, error);
        if (status != AD_OK)
            return status;
        window->asked = true;
    }
    return connection_await(connection, wait, &window->request.pending, error);
}

unsigned window_enter(struct window *window)
{
    window->transfers++;
    return window->generation;
}

void window_leave(struct window *window, unsigned generation)
{
    if (generation != window->generation || --window->transfers > 0 || !window->memory)
        return;
    struct connection *connection = window->connection;
    struct error ignored;
    write_notification(&connection->output, "rest");
    write_array(&connection->output, 1);
    write_array(&connection->output, 0);
    if (connection_commit(connection, &ignored) == AD_OK)
        connection_push(connection);
}

void window_disown(struct window *window)
{
    *window = (struct window){.offered = window->offered, .generation = window->generation + 1};
}

struct window_slot *window_claim(struct window *window)
{
    for (int i = 0; i < window->slot_count; i++) {
        struct window_slot *slot = &window->slots[i];
        if (!slot->claimed && !slot->request.pending) {
            slot->claimed = true;
            return slot;
        }
    }
    return NULL;
}

void window_close(struct window *window)
{
    for (int i = 0; i < window->slot_count; i++)
        if (window->slots[i].claimed)
            return;
    if (window->memory)
        munmap(window->memory, (size_t)window->slot_count * WIRE_MAX_CHUNK);
    window->memory = NULL;
    window->slot_count = 0;
}
