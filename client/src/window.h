/* Memory shared with the daemon, divided into slots of one chunk. Needs the connection's lock. */
#ifndef CLIENT_WINDOW_H
#define CLIENT_WINDOW_H

#include "client/src/request.h"

enum { WINDOW_MAX_SLOTS = 16 };

/* The request lives here because the daemon may use the slot until it answers, which can be long
 * after an interrupted transfer has returned. */
struct window_slot {
    bool claimed;
    size_t offset;
    struct request request;
};

/* Zero it to start. */
struct window {
    bool offered, asked;
    int transfers;       /* between window_enter and window_leave */
    unsigned generation; /* the forks between the session's first process and this one */
    struct connection *connection;
    struct request request;
    char *memory;
    int slot_count;
    struct window_slot slots[WINDOW_MAX_SLOTS];
};

/* Asks for the window if it is on offer and nobody has, and waits. A refusal is no failure: the
 * window then has no slots. */
ad_status window_open(struct window *window, struct connection *connection, const struct wait *wait,
                      struct error *error);

/* While no transfer is between these two, the daemon may take back the window's pages. It stops at
 * the next `reserve` or `read`, so enter before sending that, and touch no slot until the answer.
 * The second takes what the first gave. */
unsigned window_enter(struct window *window);
void window_leave(struct window *window, unsigned generation);

/* For a forked child, which has neither the mapping nor any of the transfers. */
void window_disown(struct window *window);

/* A slot that nobody uses, or NULL. Clear `claimed` to give it back. */
struct window_slot *window_claim(struct window *window);

/* Unmaps it unless a slot is claimed. */
void window_close(struct window *window);

#endif
