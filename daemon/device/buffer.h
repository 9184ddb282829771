/* Device memory as the loop sees it, and the budgets that it counts against. Loop thread only. */
#ifndef DAEMON_DEVICE_BUFFER_H
#define DAEMON_DEVICE_BUFFER_H

#include "daemon/device/device.h"

/* A quarter of one device's ids, which on a large host run out before anyone's memory does. */
enum { MOST_BUFFERS_PER_ACCOUNT = 1 << 23 };

/* One user's part of all devices. It lasts as long as they do. */
struct account {
    uint64_t quota; /* UINT64_MAX for none */
    uint64_t stored_bytes, buffer_count;
    struct share *shares; /* one for each device */

    /* May be NULL. Releases one buffer that nothing is using; false if there is none. */
    bool (*shed)(void *context);
    void *shed_context;

    /* May be NULL. Gives up something that is in use, towards so many bytes; false if it will not.
     */
    bool (*reclaim)(void *context, const struct account *account, uint64_t lacking_bytes);
    void *reclaim_context;
};

/* Whether so much more fits the quota, once it has shed what that takes. */
bool account_make_room(struct account *account, uint64_t bytes);

/* A share of a buffer that is held for another account than its owner. */
struct guest {
    struct account *account; /* NULL if it is none */
    LIST_ENTRY(guest) link;
};

/* It counts against the device's limits and its owner's quota from now on. The first job to write
 * it allocates it, and jobs already submitted may still use it after its last release. */
struct buffer {
    struct device *device;
    struct account *owner;
    int references, guest_count;
    LIST_HEAD(, guest) guests;
    struct buffer **watcher; /* points to it without a share, and is cleared when it ends */
    struct access access;
    struct job free_job; /* here, so that a release cannot fail */
};

/* `purpose` names the operation in the error. */
ad_status buffer_new(struct device *device, struct account *owner, uint64_t bytes,
                     const char *purpose, struct buffer **buffer, struct error *error);
struct buffer *buffer_share(struct buffer *buffer);
void buffer_release(struct buffer *buffer); /* takes NULL */

/* The same, for a share that lasts. Once only guests are left, one of them becomes the owner, so
 * that nobody can keep another's quota in use. */
struct buffer *buffer_share_for(struct buffer *buffer, struct account *account,
                                struct guest *guest);
void buffer_release_for(struct buffer *buffer, struct guest *guest);

/* Whether anyone but the caller, who has a share, can still come to read it. */
static inline bool buffer_is_shared(const struct buffer *buffer)
{
    return buffer->references > 1 || buffer->watcher;
}

static inline struct access buffer_access(const struct buffer *buffer, bool writes)
{
    return (struct access){
        .buffer = buffer->access.buffer, .bytes = buffer->access.bytes, .writes = writes};
}

/* Fails unless the device can hold all the job's buffers at once. */
ad_status buffers_fit(const struct device *device, const struct job *job, const char *purpose,
                      struct error *error);

#endif
