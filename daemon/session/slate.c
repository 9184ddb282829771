#include "daemon/session/slate.h"

#include "daemon/session/handlers.h"
#include "proto/slate.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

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
    if (!session->peer.is_local)
        return error_set(error, AD_ERROR_UNSUPPORTED, "only a Unix socket can have a slate");
    if (session->slate)
        return error_set(error, AD_ERROR_VALUE, "the session already has its slate");
    const int descriptor = memfd_create("arrayd-slate", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    const int cause = descriptor < 0 ? errno : map_and_seal(descriptor, &session->slate);
    if (cause != 0) {
        if (descriptor >= 0)
            close(descriptor);
        return error_set(error, AD_ERROR_MEMORY, "cannot make a slate: %s", strerror(cause));
    }
    connection_attach(session->connection, descriptor);
    session_respond_nil(session, message->id);
    return AD_OK;
}

void slate_show(const struct session *session, uint32_t id, const void *bytes, uint64_t length)
{
    if (!session->slate || length > SLATE_BYTES)
        return;
    struct slate_entry entry = {.id = id, .length = (uint32_t)length};
    memcpy(entry.words, bytes, length);
    slate_write(session->slate, &entry);
}

void slate_close(const struct session *session)
{
    if (session->slate)
        munmap(session->slate, sizeof *session->slate);
}
