#include "client/src/private.h"

#include "client/src/platform.h"
#include "client/src/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define IDLE_EXIT "10m"

enum { START_ATTEMPTS = 3 };

struct place {
    char program[PATH_MAX];
    char folder[ADDRESS_PATH_BYTES + 32];
    char address[ADDRESS_PATH_BYTES + 64];
    char log[ADDRESS_PATH_BYTES + 64];
};

/* FNV-1a, with the terminator so that an empty text counts. */
static uint64_t mix(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

/* A rebuilt program, or a job that was given other GPUs, must not meet the earlier daemon. */
static uint64_t place_key(const char *program)
{
    struct stat facts = {0};
    char build[80];
    stat(program, &facts);
    snprintf(build, sizeof build, "%jd %jd %ld", (intmax_t)facts.st_size,
             (intmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
    const uint64_t hash = mix(mix(0xcbf29ce484222325, program), build);
    const char *devices = getenv("CUDA_VISIBLE_DEVICES");
    return devices ? mix(hash, devices) : hash;
}

static ad_status find_place(bool create, struct place *place, struct error *error)
{
    char parent[ADDRESS_PATH_BYTES];
    if (!spawn_find_daemon(place->program))
        return error_set(error, AD_ERROR_CONNECTION,
                         "no daemon is running, and the program arrayd is neither beside this "
                         "library nor on PATH; install it, or set ARRAYD_ADDRESS");
    const ad_status status = address_user_folder(create, parent, sizeof parent, error);
    if (status != AD_OK)
        return status;
    snprintf(place->folder, sizeof place->folder, "%s/%016" PRIx64, parent,
             place_key(place->program));
    snprintf(place->address, sizeof place->address, "unix:%s/" ADDRESS_SOCKET_NAME, place->folder);
    snprintf(place->log, sizeof place->log, "%s/log", place->folder);
    return AD_OK;
}

static ad_status lock_place(const struct place *place, int *lock, struct error *error)
{
    *lock = mkdir(place->folder, 0700) == 0 || errno == EEXIST
                ? open(place->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                : -1;
    while (*lock >= 0) {
        if (platform_lock_file(*lock, true))
            return AD_OK;
        if (errno != EINTR)
            break;
    }
    error_format(error, AD_ERROR_FILE, "cannot lock %s: %s", place->folder, strerror(errno));
    descriptor_close(lock);
    return AD_ERROR_FILE;
}

static ad_status start(const struct place *place, struct error *error)
{
    struct address address;
    const ad_status status = address_parse(place->address, &address, error);
    if (status != AD_OK)
        return status;
    struct endpoint endpoint;
    endpoint_from_path(&endpoint, address.path);
    const char *const arguments[] = {place->program, "--listen", place->address,
                                     "--idle-exit",  IDLE_EXIT,  NULL};
    return spawn_detached(arguments, place->log, &endpoint, error);
}

static ad_status open_or_start(const struct place *place, ad_session **session, struct error *error)
{
    /* Another program may have started it while this one waited for the lock. A daemon that is
     * just exiting drops the connection, and can still be in its successor's way. */
    ad_status status = session_open(place->address, NULL, session, error);
    for (int attempt = 0; attempt < START_ATTEMPTS && status == AD_ERROR_CONNECTION; attempt++) {
        status = start(place, error);
        if (status == AD_OK)
            status = session_open(place->address, NULL, session, error);
        if (status == AD_OK)
            fprintf(stderr,
                    "arrayd: started a private daemon at %s; it exits when idle for " IDLE_EXIT
                    "\n",
                    place->address);
    }
    if (status != AD_ERROR_CONNECTION)
        return status;
    const struct error cause = *error;
    return error_set(error, status, "a private daemon did not start (see %s): %s", place->log,
                     cause.text);
}

ad_status private_open(bool may_start, ad_session **session, struct error *error)
{
    struct place place;
    ad_status status = find_place(may_start, &place, error);
    const bool found = status == AD_OK;
    if (found)
        status = session_open(place.address, NULL, session, error);
    if (found && status != AD_ERROR_CONNECTION)
        return status;
    if (!may_start)
        return error_set(error, AD_ERROR_CONNECTION,
                         "no daemon is running; start arrayd, or set ARRAYD_ADDRESS");
    if (!found)
        return status;

    int lock;
    status = lock_place(&place, &lock, error);
    if (status != AD_OK)
        return status;
    status = open_or_start(&place, session, error);
    platform_lock_file(lock, false); /* closing is not enough if another thread has forked */
    close(lock);
    return status;
}
