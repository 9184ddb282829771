/* The table of settings, from which flags, keys, defaults and --help all derive. */
#ifndef DAEMON_ADMIN_SETTINGS_H
#define DAEMON_ADMIN_SETTINGS_H

#include "daemon/admin/config.h"

struct setting {
    const char *name;
    const char *placeholder; /* for the value in --help; NULL for a switch */
    /* `field` lies in `config`, at `offset`, unless it is one user's own. */
    ad_status (*parse)(const char *text, void *field, struct config *config, struct error *error);
    size_t offset, size;
    bool is_live;        /* a reload changes it */
    const char *initial; /* NULL if `help` tells the default */
    const char *help;
};

enum { SETTINGS_MAX = 64 };

/* Ends with a row that has no name. */
extern const struct setting settings[];

/* Takes any letter case, and _ for -. NULL if there is none. */
const struct setting *setting_find(const char *name, size_t length);

ad_status setting_apply(const struct setting *setting, const char *text, struct config *config,
                        struct error *error);

/* Whether its values add up, rather than replace each other. */
bool setting_is_repeatable(const struct setting *setting);

/* The part of the value that names a file or folder, or NULL. */
const char *setting_path_in(const struct setting *setting, const char *text);

/* Whether it is part of `struct user_settings`. */
bool setting_is_per_user(const struct setting *setting);

bool setting_differs(const struct setting *setting, const struct config *a, const struct config *b);

#endif
