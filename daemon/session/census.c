/* The request `status`: who holds what. */
#include "daemon/session/handlers.h"

#include <stdlib.h>

/* So that the response stays within the limits on a message. */
enum { MOST_SESSIONS_SHOWN = 2000, MOST_USERS_SHOWN = 500 };

struct entry {
    const void *item;
    uint64_t bytes;
};

struct listing {
    struct entry *entries;
    size_t count, left_out;
};

static int compare_sizes(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void keep_largest(struct listing *listing, size_t most)
{
    if (listing->count <= most)
        return;
    qsort(listing->entries, listing->count, sizeof *listing->entries, compare_sizes);
    listing->left_out = listing->count - most;
    listing->count = most;
}

static struct listing list_sessions(const struct session *viewer, struct entry *entries)
{
    struct listing listing = {.entries = entries};
    const struct session *session;
    TAILQ_FOREACH (session, &viewer->service->sessions, link) {
        if (session->state != SESSION_OPEN || !session_oversees(viewer, session->user))
            continue;
        uint64_t bytes = 0;
        for (int i = 0; i < viewer->service->registry.list.count; i++)
            bytes += session->arrays->graph.stored_bytes[i];
        entries[listing.count++] = (struct entry){session, bytes};
    }
    keep_largest(&listing, MOST_SESSIONS_SHOWN);
    return listing;
}

static struct listing list_users(const struct session *viewer, struct entry *entries)
{
    struct listing listing = {.entries = entries};
    const struct user *user;
    LIST_FOREACH (user, &viewer->service->users.all, link)
        if (session_oversees(viewer, user) && (user->session_count || user->account.stored_bytes))
            entries[listing.count++] = (struct entry){user, user->account.stored_bytes};
    keep_largest(&listing, MOST_USERS_SHOWN);
    return listing;
}

static void write_optional_entry(struct writer *writer, const char *key, uint64_t value,
                                 bool is_present)
{
    write_string(writer, key);
    if (is_present)
        write_uint(writer, value);
    else
        write_nil(writer);
}

static void write_session(struct writer *writer, const struct session *session, uint64_t bytes)
{
    uint64_t busy_ns = 0;
    for (int i = 0; i < session->service->registry.list.count; i++)
        busy_ns += session->lanes[i].busy_ns;
    write_map(writer, 9);
    write_uint_entry(writer, "id", session->id);
    write_string_entry(writer, "user", session->user->name);
    write_optional_entry(writer, "pid", (uint64_t)session->peer.pid, session->peer.pid > 0);
    write_string_entry(writer, "command", session->command[0] ? session->command : NULL);
    write_optional_entry(writer, "detached_ns",
                         (uv_now(session->service->loop) - session->resumption.detached_ms) *
                             1000000,
                         session->resumption.is_detached);
    write_uint_entry(writer, "handles", session->arrays->handle_count);
    write_uint_entry(writer, "bytes", bytes);
    write_uint_entry(writer, "busy_ns", busy_ns);
    write_uint_entry(writer, "jobs_queued", session->submitter.jobs);
}

static void write_user(struct writer *writer, const struct user *user, int devices)
{
    uint64_t busy_ns = 0, spilled_bytes = 0, jobs = 0;
    for (int i = 0; i < devices; i++) {
        busy_ns += user->shares[i].busy_ns;
        spilled_bytes += user->shares[i].spilled_bytes;
        jobs += user->shares[i].jobs;
    }
    write_map(writer, 9);
    write_string_entry(writer, "user", user->name);
    write_uint_entry(writer, "sessions", (uint64_t)user->session_count);
    write_uint_entry(writer, "bytes", user->account.stored_bytes);
    write_uint_entry(writer, "bytes_spilled", spilled_bytes);
    write_optional_entry(writer, "quota", user->account.quota, user->account.quota != UINT64_MAX);
    write_uint_entry(writer, "host_bytes", user->host_bytes);
    write_uint_entry(writer, "weight", user->shares[0].weight);
    write_uint_entry(writer, "busy_ns", busy_ns);
    write_uint_entry(writer, "jobs_queued", jobs);
}

static void write_status(struct writer *writer, const struct service *service,
                         const struct listing *users, const struct listing *sessions)
{
    const int devices = service->registry.list.count;
    write_map(writer, 6);
    write_string(writer, "draining");
    write_bool(writer, service->is_draining);
    write_string(writer, "devices");
    write_array(writer, (size_t)devices);
    for (int i = 0; i < devices; i++)
        write_device_figures(writer, service->registry.devices[i], 0);
    write_string(writer, "users");
    write_array(writer, users->count);
    for (size_t i = 0; i < users->count; i++)
        write_user(writer, users->entries[i].item, devices);
    write_string(writer, "sessions");
    write_array(writer, sessions->count);
    for (size_t i = 0; i < sessions->count; i++)
        write_session(writer, sessions->entries[i].item, sessions->entries[i].bytes);
    write_uint_entry(writer, "users_left_out", users->left_out);
    write_uint_entry(writer, "sessions_left_out", sessions->left_out);
}

ad_status handle_status(struct session *session, const struct message *message, struct error *error)
{
    const struct service *service = session->service;
    struct entry *entries =
        malloc((service->users.count + (size_t)service->session_count) * sizeof *entries);
    if (!entries)
        return error_no_memory(error);
    const struct listing users = list_users(session, entries);
    const struct listing sessions = list_sessions(session, entries + users.count);
    write_status(session_respond(session, message->id), service, &users, &sessions);
    session_send(session);
    free(entries);
    return AD_OK;
}
