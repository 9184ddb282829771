/* A session's arrays: its table of handles, and the graph behind them. Loop thread only. */
#ifndef DAEMON_SESSION_ARRAYS_H
#define DAEMON_SESSION_ARRAYS_H

#include "daemon/graph/cell.h"
#include "daemon/session/users.h"

/* A view of a cell. If the operation that made it failed its checks, it has only a failed cell,
 * and the type's dtype is AD_AUTO. */
struct handle {
    struct cell *cell; /* NULL if the number is not in use */
    struct array_type type;
};

struct arrays {
    struct graph graph;
    struct page **pages;
    size_t page_count, used_page_count, handle_count;
    struct users *users;
    struct user *user;
    int default_device;     /* what a nil device stands for */
    uint64_t counted_bytes; /* of the user's host memory */
};

/* Each gives NULL for lack of memory. The graph has no submitter yet. */
struct arrays *arrays_new(struct registry *registry, struct users *users, struct user *user);
struct arrays *arrays_clone(struct arrays *arrays);
void arrays_free(struct arrays *arrays); /* takes NULL */

/* Brings the user's count of host memory up to date. */
void arrays_count_host(struct arrays *arrays);

/* Call after each message. It settles the graph, and counts host memory. */
void arrays_settle(struct arrays *arrays);

/* NULL if the number is not in use. A handle keeps its address until it is released. */
struct handle *arrays_find(const struct arrays *arrays, uint32_t number);

/* The same, with an error for a bad or unused number. */
ad_status arrays_lookup(const struct arrays *arrays, const msgpack_object *number,
                        struct handle **handle, struct error *error);

/* Takes the reference to the cell, which may be NULL, and releases what the number stood for. A
 * NULL type makes a handle without one. False for lack of memory. */
bool arrays_bind(struct arrays *arrays, uint32_t number, struct cell *cell,
                 const struct array_type *type);
bool arrays_release(struct arrays *arrays, uint32_t number); /* whether it was in use */

ad_status error_no_handle(uint32_t number, struct error *error);

#endif
