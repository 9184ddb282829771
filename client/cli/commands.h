/* The commands of arrayctl. Parsing and --help derive from their table. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "client/cli/options.h"
#include "client/src/session.h"

typedef ad_status command_runner(ad_session *session, const struct command_line *line,
                                 struct error *error);

struct command {
    const char *word, *second_word; /* the second may be NULL */
    const char *summary;
    const char *arguments[MAX_ARGUMENTS]; /* their names in the help */
    unsigned takes, needs;                /* options: those it allows, and those it requires */
    bool may_start_daemon;
    bool is_control; /* it needs no arrays, and so works while the daemon drains */

    /* Either this does the whole command, */
    command_runner *run;
    /* or this does, once a session has found the daemon and ended, */
    ad_status (*run_apart)(const struct route *route, struct error *error);
    /* or it is one request, whose `parameters` get the command line: */
    const char *method; /* NULL shows the answer to `hello` */
    parameter_writer *parameters;
    void (*print)(const msgpack_object *result);
};

/* Ends with a NULL word. */
extern const struct command command_table[];

ad_status command_run(const struct command *command, const struct command_line *line,
                      struct error *error);

#endif
