#include "client/cli/commands.h"

#include "client/cli/control.h"
#include "client/cli/output.h"
#include "client/cli/proxy.h"
#include "client/cli/published.h"
#include "client/cli/status.h"
#include "client/src/hello.h"
#include "client/src/locate.h"

static void print_field(const char *label, const msgpack_object *value)
{
    printf("%-16s", label);
    output_value(value);
    putchar('\n');
}

static void print_info(const msgpack_object *hello)
{
    static const struct table_column device_columns[] = {
        {"DEVICE", "name", CELL_PLAIN},
        {"MEMORY", "memory_bytes", CELL_BYTES},
        {"FLOAT64", "float64", CELL_PLAIN},
        {"DESCRIPTION", "description", CELL_PLAIN},
        {0},
    };
    print_field("release", read_entry(hello, "release"));
    print_field("daemon", read_entry(hello, "daemon"));
    print_field("listeners", read_entry(hello, "listeners"));
    print_field("user", read_entry(hello, "user"));
    print_field("default device", read_entry(hello, "default_device"));
    putchar('\n');
    output_table(device_columns, read_entry(hello, "devices"));
    status_print_losses(stdout, read_entry(hello, "devices"));

    const msgpack_object *backends = read_entry(hello, "backends");
    const char *gap = "\n";
    for (size_t i = 0; i < list_size(backends); i++) {
        const msgpack_object *backend = &backends->via.array.ptr[i];
        if (!read_entry(backend, "error"))
            continue;
        printf("%sno device from ", gap);
        output_value(read_entry(backend, "name"));
        fputs(": ", stdout);
        output_value(read_entry(backend, "error"));
        putchar('\n');
        gap = "";
    }
}

static void print_freed(const msgpack_object *result)
{
    uint64_t bytes;
    printf("freed %s of cached memory\n", read_uint(result, &bytes) ? text_bytes(bytes).text : "-");
}

static void print_token(const msgpack_object *token)
{
    output_value(token);
    putchar('\n');
}

static void print_tokens(const msgpack_object *tokens)
{
    static const struct table_column columns[] = {
        {"NAME", "name", CELL_PLAIN},
        {"USER", "user", CELL_PLAIN},
        {"CREATED", "created", CELL_TIME},
        {0},
    };
    output_table(columns, tokens);
}

static void write_name_and_user(struct writer *writer, const void *context)
{
    const struct command_line *line = context;
    write_array(writer, line->options & OPTION_AS ? 2 : 1);
    write_string(writer, line->arguments[0]);
    if (line->options & OPTION_AS)
        write_uint(writer, line->uid);
}

const struct command command_table[] = {
    {"info", NULL, "show the daemon, its devices and the backends that failed",
     .takes = OPTION_JSON, .may_start_daemon = true, .is_control = true, .print = print_info},
    {"status", NULL, "show what the devices, users and sessions hold and do", .takes = OPTION_JSON,
     .is_control = true, .run = run_status},
    {"top", NULL, "show the same live", .takes = OPTION_INTERVAL | OPTION_COUNT, .is_control = true,
     .run = run_top},
    {"kill", NULL, "end a session", .arguments = {"SESSION"}, .is_control = true, .run = run_kill},
    {"kill", NULL, "end all of a user's sessions", .needs = OPTION_USER, .is_control = true,
     .run = run_kill},
    {"drain", NULL, "refuse new sessions, and wait for the present ones to end",
     .takes = OPTION_TIMEOUT, .is_control = true, .run = run_drain},
    {"drain", NULL, "take new sessions again", .needs = OPTION_UNDO, .is_control = true,
     .run = run_undo_drain},
    {"gc", NULL, "give cached memory back to the devices", .is_control = true, .method = "gc",
     .print = print_freed},
    {"put", NULL, "publish a .npy file, and persist it", .arguments = {"FILE", "NAME"},
     .takes = OPTION_PUBLIC, .may_start_daemon = true, .run = run_put},
    {"get", NULL, "save a published array as a .npy file", .arguments = {"NAME", "FILE"},
     .may_start_daemon = true, .run = run_get},
    {"ls", NULL, "list your published arrays and the public ones", .takes = OPTION_JSON,
     .may_start_daemon = true, .is_control = true, .run = run_ls},
    {"rm", NULL, "unpublish an array", .arguments = {"NAME"}, .may_start_daemon = true,
     .is_control = true, .run = run_rm},
    {"proxy", NULL, "join standard input and output to the daemon, for ssh://",
     .may_start_daemon = true, .is_control = true, .run_apart = run_proxy},
    {"token", "add", "make a token for tls:// or tcp://, and print it this once",
     .arguments = {"NAME"}, .takes = OPTION_AS, .is_control = true, .method = "token_add",
     .parameters = write_name_and_user, .print = print_token},
    {"token", "list", "list the tokens", .takes = OPTION_JSON, .is_control = true,
     .method = "token_list", .print = print_tokens},
    {"token", "revoke", "remove a token and end its sessions", .arguments = {"NAME"},
     .is_control = true, .method = "token_revoke", .parameters = write_name_and_user},
    {0},
};

static ad_status ask_and_print(ad_session *session, const struct command *command,
                               const struct command_line *line, struct error *error)
{
    struct reply reply = {0};
    if (command->method && session_request(session, command->method, command->parameters, line,
                                           &reply, error) != AD_OK)
        return error->status;
    const msgpack_object *result = reply_result(command->method ? &reply : &session->hello);
    if (line->options & OPTION_JSON) {
        output_json(result);
        putchar('\n');
    } else if (command->print) {
        command->print(result);
    }
    reply_free(&reply);
    return AD_OK;
}

ad_status command_run(const struct command *command, const struct command_line *line,
                      struct error *error)
{
    if (command->is_control)
        hello_ask_for_control();
    ad_session *session;
    ad_status status =
        locate_and_open(line->address, NULL, command->may_start_daemon, &session, error);
    if (status != AD_OK)
        return status;
    if (command->run_apart) {
        const struct route route = session->route;
        ad_disconnect(session);
        return command->run_apart(&route, error);
    }
    status = command->run ? command->run(session, line, error)
                          : ask_and_print(session, command, line, error);
    ad_disconnect(session);
    return status;
}
