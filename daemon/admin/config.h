/* The daemon's settings, from flags and an INI file. Every flag is a key too, and flags win. */
#ifndef DAEMON_ADMIN_CONFIG_H
#define DAEMON_ADMIN_CONFIG_H

#include "backends/backend.h"
#include "daemon/admin/log.h"
#include "proto/address.h"

#include <limits.h>
#include <sys/types.h>

enum { CONFIG_MAX_LISTENERS = 16, CONFIG_MAX_BACKENDS = 3, CONFIG_MAX_CPU_DEVICES = 16 };

/* A size in bytes, or a share of some whole. */
struct amount {
    bool is_share;
    uint64_t bytes;
    double share; /* 0 to 1 */
};

uint64_t amount_of(struct amount amount, uint64_t whole);

struct user_settings {
    struct amount quota; /* a share is of the default device's limit; UINT64_MAX bytes for none */
    int weight;          /* at least 1 */
    struct amount host_limit;    /* a share is of the host's memory */
    struct amount persist_quota; /* a share is of the state folder's file system */
    int max_connections;
};

struct address_list {
    int count;
    struct address items[CONFIG_MAX_LISTENERS];
};

ad_status error_too_many_listeners(struct error *error);

struct config {
    int argc;
    char **argv;
    const char *file; /* NULL without one */

    struct address_list listen, listen_no_admin;
    gid_t socket_group;    /* -1 to leave it as it comes */
    bool allow_remote_tcp; /* tcp:// may listen beyond loopback */
    int max_connections;
    struct address metrics; /* its host is empty for none */

    char state_dir[PATH_MAX];
    struct amount persist_floor; /* what persisted arrays leave free of its file system */
    char cache_dir[PATH_MAX];
    char module_dir[PATH_MAX]; /* empty: ../lib/arrayd from the executable */

    char backends[CONFIG_MAX_BACKENDS][8]; /* "cuda", "opencl", "cpu" */
    int backend_count;
    enum kernel_mode kernel_mode;
    int cpu_devices;
    int cpu_threads; /* of each; at least 1 */

    bool has_memory_limit;
    struct amount memory_limit;    /* for each device; a share is of the device's memory */
    struct amount gc_high, gc_low; /* cached bytes; a share is of the device's limit */
    uint64_t gc_buffers;           /* cached buffers */
    uint64_t gc_idle_ms;           /* how long a buffer may stay cached unused */

    struct user_settings users; /* unless a user has its own */
    struct override *overrides;
    /* A share of these is of the host's memory: */
    struct amount spill_limit, host_limit;

    uint64_t resume_grace_ms;      /* how long a detached session is kept; 0 for no resumption */
    uint64_t idle_exit_ms;         /* exit after so long without a session; 0 for never */
    uint64_t lost_device_grace_ms; /* how long sessions may put off the restart that it takes */
    enum log_level log_level;
};

/* `name` is unix:UID or token:NAME. */
struct user_settings config_for_user(const struct config *config, const char *name);

/* Fills in the defaults, the file and the flags. For --help, --version and --check it prints the
 * answer and sets `*answered`. An error names the flag, or the file and line. It blocks. The flags
 * outlive the configuration, which needs config_free unless this fails. */
ad_status config_load(int argc, char **argv, struct config *config, bool *answered,
                      struct error *error);

/* The same, with the flags of `old`. Its file must still be there, and be a regular one. */
ad_status config_load_again(const struct config *old, struct config *config, struct error *error);

/* The same from a file's bytes alone, which errors call arrayd.conf. */
ad_status config_parse(const char *text, size_t size, struct config *config, struct error *error);

void config_free(struct config *config);

#endif
