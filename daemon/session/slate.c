#include "daemon/session/slate.h"

#include "daemon/session/handlers.h"
#include "proto/slate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_HELD = 32 };

struct session_slate {
    struct slate *page;
    bool is_watched;
    int held_count;
    struct slate_entry held[MOST_HELD];
};

/* Returns 0 or an errno value. The seals leave a client no way to change the page, and so none to
 * make the loop wait for it. */
static int map_and_seal(int descriptor, struct slate **slate)
{
    enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE | F_SEAL_SEAL };
    if (ftruncate(descriptor, sizeof **slate) != 0)
        return errno;
    void *page = mmap(NULL, sizeof **slate, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (page == MAP_FAILED)
        return errno;
    if (madvise(page, sizeof **slate, MADV_DONTFORK) != 0 ||
        fcntl(descriptor, F_ADD_SEALS, SEALS) != 0) {
        const int cause = errno;
        munmap(page, sizeof **slate);
        return cause;
    }
    *slate = page;
    return 0;
}

ad_status handle_slate(struct session *session, const struct message *message, struct error *error)
{
    if (!session_can_share_memory(session))
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "only a Unix socket can have a slate, and only without resumption");
    if (session->slate)
        return error_set(error, AD_ERROR_VALUE, "the session already has its slate");
    struct session_slate *slate = calloc(1, sizeof *slate);
    if (!slate)
        return error_no_memory(error);
    const int descriptor = memfd_create("arrayd-slate", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    const int cause = descriptor < 0 ? errno : map_and_seal(descriptor, &slate->page);
    if (cause != 0) {
        if (descriptor >= 0)
            close(descriptor);
        free(slate);
        return error_set(error, AD_ERROR_MEMORY, "cannot make a slate: %s", strerror(cause));
    }
    session->slate = slate;
    connection_attach(session->connection, descriptor);
    session_respond_nil(session, message->id);
    return AD_OK;
}

static void send_held(struct session *session)
{
    struct session_slate *slate = session->slate;
    for (const struct slate_entry *held = slate->held; held < slate->held + slate->held_count;
         held++)
        write_bytes(session_respond(session, held->id), held->words, held->length);
    slate->held_count = 0;
    session_send(session);
}

bool slate_show(struct session *session, uint32_t id, const void *bytes, uint64_t length)
{
    struct session_slate *slate = session->slate;
    if (!slate || length > SLATE_BYTES)
        return false;
    struct slate_entry *entry = &slate->held[slate->held_count++];
    *entry = (struct slate_entry){.id = id, .length = (uint32_t)length};
    memcpy(entry->words, bytes, length);
    slate_write(slate->page, entry);
    if (!slate->is_watched || slate->held_count == MOST_HELD)
        send_held(session);
    return true;
}

void slate_set_watched(struct session *session, bool is_watched)
{
    if (!session->slate)
        return;
    session->slate->is_watched = is_watched;
    if (!is_watched && session->slate->held_count > 0)
        send_held(session);
}

void slate_close(struct session *session)
{
    if (session->slate)
        munmap(session->slate->page, sizeof *session->slate->page);
    free(session->slate);
}
