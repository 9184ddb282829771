/* The published arrays of all users. Loop thread only. */
#ifndef DAEMON_PUBLISHED_CATALOG_H
#define DAEMON_PUBLISHED_CATALOG_H

#include "daemon/published/header.h"
#include "daemon/session/users.h"

enum { MOST_NAMES_PER_USER = 1024 };

/* It never changes while it has a copy. Publishing its name again makes another. */
struct publication {
    struct shelf *shelf;
    TAILQ_ENTRY(publication) link;
    int references;
    struct description description;
    bool is_persisted;
    enum condition condition; /* of its file. If that was never sound, it has no name or type */

    struct buffer *home; /* the copy that it keeps; NULL if it is empty or not loaded */
    struct guest guest;
    /* By device. The others are watched, not kept: they are their users', and end with them. */
    struct buffer *copies[];
};

/* Admits one task at a time, in order. */
struct gate {
    bool is_taken;
    TAILQ_HEAD(, task) waiting;
};

/* One user's part. It lasts as long as the catalog. */
struct shelf {
    struct catalog *catalog;
    struct user *user;
    TAILQ_ENTRY(shelf) link;
    TAILQ_HEAD(, publication) publications; /* by name */
    int count;
    uint64_t counted_bytes; /* of the user's host memory */

    int task_count;               /* that the user has asked for */
    struct gate lookups, errands; /* for those */
    struct gate contents;         /* for anyone's tasks on this user's arrays */
    struct submitter submitter;
    struct lane lanes[];
};

struct catalog {
    uv_loop_t *loop;
    struct users *users;
    char state_dir[PATH_MAX];
    TAILQ_HEAD(, shelf) shelves; /* by user */
    int task_count;
    void (*stopped)(void *context);
    void *stop_context;
};

/* Lists the persisted arrays, without loading them. This alone blocks. The catalog starts zeroed,
 * and the functions that end it may be called whether or not this was. */
ad_status catalog_open(struct catalog *catalog, uv_loop_t *loop, struct users *users,
                       struct error *error);

/* After every session has closed. Once no task is left, which may be at once, it releases its
 * buffers and calls `stopped`. Call catalog_free when the loop has run dry. */
void catalog_stop(struct catalog *catalog, void (*stopped)(void *context), void *context);
void catalog_free(struct catalog *catalog);

/* For a task that has ended. */
void catalog_task_ended(struct catalog *catalog);

/* How many arrays would be lost if the daemon stopped. */
size_t catalog_count_unpersisted(const struct catalog *catalog);

/* Finds or makes the user's shelf; NULL for lack of memory. */
struct shelf *catalog_shelf(struct catalog *catalog, struct user *user);

/* Each gives NULL if there is none. */
struct shelf *catalog_find_shelf(const struct catalog *catalog, const char *owner);
struct publication *catalog_find(const struct catalog *catalog, const struct array_name *name);

/* Unloads one persisted array that nobody has attached. False if there is none. */
bool shelf_unload_idle(struct shelf *shelf);

/* One that is not listed yet, with one reference; or NULL. */
struct publication *publication_new(struct shelf *shelf, const struct description *description);
void publication_release(struct publication *publication); /* takes NULL */

/* Makes the buffer its home, with a share of its own. */
void publication_keep(struct publication *publication, int device, struct buffer *buffer);

/* Forgets its copies. Those who have attached one keep it. */
void publication_unload(struct publication *publication);

/* The device of its home, or DEFAULT_DEVICE. */
int publication_device(const struct publication *publication);

/* Lists it, with a reference of its own, in the place of any other of its name. */
void publication_list(struct publication *publication);
void publication_unlist(struct publication *publication); /* takes NULL */

#endif
