/* Who holds what: the daemon's `status`, and its tables. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include "client/cli/commands.h"

#include <stdio.h>

/* Asks for it, and gives each user and session its `login`. `reply` is as in session_request. */
ad_status status_fetch(ad_session *session, struct reply *reply, struct error *error);

/* Adds an entry to a map within the reply. The key must outlive it. False for lack of memory. */
bool status_annotate(struct reply *reply, msgpack_object *row, const char *key,
                     msgpack_object value);

/* With `is_live` it shows each row's `busy_percent`, and leaves out what matters less. */
void status_print(FILE *file, const msgpack_object *status, bool is_live);

command_runner run_status, run_top;

/* A line for each lost device in a list from `status` or `hello`. */
void status_print_losses(FILE *file, const msgpack_object *devices);

#endif
