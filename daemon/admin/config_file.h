/* The syntax of the configuration file. It knows nothing of what the keys mean. */
#ifndef DAEMON_ADMIN_CONFIG_FILE_H
#define DAEMON_ADMIN_CONFIG_FILE_H

#include "proto/error.h"

struct config_entry {
    int line;
    const char *user;        /* the NAME of a section [user NAME], and otherwise NULL */
    const char *key, *value; /* without quotes or a comment */
};

typedef ad_status config_file_take(void *context, const struct config_entry *entry,
                                   struct error *error);

/* Gives the file's bytes, or enough to show that it is too large. Free them even on failure. */
ad_status config_file_read(const char *path, char **text, size_t *size, struct error *error);

/* Gives each entry to `take` and stops at the first error, which names `path` and the line. */
ad_status config_file_parse(const char *path, const char *text, size_t size, config_file_take *take,
                            void *context, struct error *error);

#endif
