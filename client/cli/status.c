#include "client/cli/status.h"

#include "client/cli/output.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#define UNIX_PREFIX "unix:"

enum { REMEMBERED_LOGINS = 256 };

static msgpack_object string_object(const char *text)
{
    return (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(text), text}};
}

bool status_annotate(struct reply *reply, msgpack_object *row, const char *key,
                     msgpack_object value)
{
    if (row->type != MSGPACK_OBJECT_MAP || row->via.map.size == 0)
        return true;
    const size_t count = row->via.map.size;
    msgpack_object_kv *entries =
        msgpack_zone_malloc(reply->copy.zone, (count + 1) * sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, row->via.map.ptr, count * sizeof *entries);
    entries[count] = (msgpack_object_kv){string_object(key), value};
    row->via.map = (msgpack_object_map){(uint32_t)count + 1, entries};
    return true;
}

/* Empty if there is none. Each look-up may go to a directory server, so answers are remembered. */
static struct phrase login_of(const msgpack_object *user)
{
    static struct {
        bool is_known;
        uid_t uid;
        struct phrase login;
    } remembered[REMEMBERED_LOGINS];
    char name[32];
    if (!read_string(user, name, sizeof name) ||
        strncmp(name, UNIX_PREFIX, strlen(UNIX_PREFIX)) != 0)
        return (struct phrase){""};

    const uid_t uid = (uid_t)strtoul(name + strlen(UNIX_PREFIX), NULL, 10);
    const size_t place = uid % REMEMBERED_LOGINS;
    struct phrase *login = &remembered[place].login;
    if (!remembered[place].is_known || remembered[place].uid != uid) {
        const struct passwd *account = getpwuid(uid);
        snprintf(login->text, sizeof login->text, "%s", account ? account->pw_name : "");
        remembered[place].is_known = true;
        remembered[place].uid = uid;
    }
    return *login;
}

/* Another machine's user ids mean nothing here. */
static bool add_logins(struct reply *reply, const char *list, bool is_local)
{
    const msgpack_object *rows = read_entry(reply_result(reply), list);
    for (size_t i = 0; i < list_size(rows); i++) {
        msgpack_object *row = &rows->via.array.ptr[i], value = {.type = MSGPACK_OBJECT_NIL};
        const struct phrase login = login_of(is_local ? read_entry(row, "user") : NULL);
        const size_t bytes = strlen(login.text) + 1;
        char *copy = msgpack_zone_malloc(reply->copy.zone, bytes);
        if (copy && login.text[0])
            value = string_object(memcpy(copy, login.text, bytes));
        if (!copy || !status_annotate(reply, row, "login", value))
            return false;
    }
    return true;
}

ad_status status_fetch(ad_session *session, struct reply *reply, struct error *error)
{
    const ad_status status = session_request(session, "status", NULL, NULL, reply, error);
    const bool is_local = session->route.address.kind == ADDRESS_UNIX;
    if (status != AD_OK ||
        (add_logins(reply, "users", is_local) && add_logins(reply, "sessions", is_local)))
        return status;
    reply_free(reply);
    return error_set(error, AD_ERROR_MEMORY, "out of host memory");
}

enum view { BOTH, STILL, LIVE };

struct column {
    struct table_column column;
    enum view view;
};

static const struct column device_columns[] = {
    {{"DEVICE", "name", CELL_PLAIN}, BOTH},
    {{"IN USE", "bytes_in_use", CELL_BYTES}, BOTH},
    {{"BUFFERS", "buffers_in_use", CELL_PLAIN}, STILL},
    {{"ALLOCATED", "bytes_allocated", CELL_BYTES}, BOTH},
    {{"BUFFERS", "buffers_allocated", CELL_PLAIN}, STILL},
    {{"LIMIT", "bytes_limit", CELL_BYTES}, BOTH},
    {{"SPILLED", "bytes_spilled", CELL_BYTES}, BOTH},
    {{"LAUNCHES", "launches", CELL_PLAIN}, STILL},
    {{"COMPILATIONS", "compilations", CELL_PLAIN}, STILL},
    {{"BUSY%", "busy_percent", CELL_PLAIN}, LIVE},
    {{"TIME", "busy_ns", CELL_DURATION}, BOTH},
    {{"QUEUED", "jobs_queued", CELL_PLAIN}, BOTH},
    {{0}, BOTH},
};

static const struct column user_columns[] = {
    {{"USER", "user", CELL_PLAIN}, BOTH},
    {{"LOGIN", "login", CELL_PLAIN}, BOTH},
    {{"SESSIONS", "sessions", CELL_PLAIN}, STILL},
    {{"MEMORY", "bytes", CELL_BYTES}, BOTH},
    {{"SPILLED", "bytes_spilled", CELL_BYTES}, BOTH},
    {{"QUOTA", "quota", CELL_BYTES}, BOTH},
    {{"HOST", "host_bytes", CELL_BYTES}, STILL},
    {{"WEIGHT", "weight", CELL_PLAIN}, STILL},
    {{"BUSY%", "busy_percent", CELL_PLAIN}, LIVE},
    {{"TIME", "busy_ns", CELL_DURATION}, BOTH},
    {{"QUEUED", "jobs_queued", CELL_PLAIN}, BOTH},
    {{0}, BOTH},
};

static const struct column session_columns[] = {
    {{"SESSION", "id", CELL_PLAIN}, BOTH},
    {{"USER", "user", CELL_PLAIN}, BOTH},
    {{"LOGIN", "login", CELL_PLAIN}, BOTH},
    {{"PID", "pid", CELL_PLAIN}, BOTH},
    {{"ARRAYS", "handles", CELL_PLAIN}, STILL},
    {{"MEMORY", "bytes", CELL_BYTES}, BOTH},
    {{"BUSY%", "busy_percent", CELL_PLAIN}, LIVE},
    {{"TIME", "busy_ns", CELL_DURATION}, BOTH},
    {{"QUEUED", "jobs_queued", CELL_PLAIN}, BOTH},
    {{"DETACHED", "detached_ns", CELL_DURATION}, BOTH},
    {{"COMMAND", "command", CELL_PLAIN}, BOTH},
    {{0}, BOTH},
};

static void print_table(FILE *file, const struct column *columns, const msgpack_object *rows,
                        const msgpack_object *left_out, bool is_live)
{
    struct table_column shown[MAX_COLUMNS + 1] = {0};
    for (int count = 0; columns->column.heading; columns++)
        if (columns->view != (is_live ? STILL : LIVE))
            shown[count++] = columns->column;
    output_table_to(file, shown, rows);
    uint64_t more;
    if (read_uint(left_out, &more) && more > 0)
        fprintf(file, "and %" PRIu64 " more, none of which holds more memory\n", more);
}

void status_print_losses(FILE *file, const msgpack_object *devices)
{
    for (size_t i = 0; i < list_size(devices); i++) {
        const msgpack_object *loss = read_entry(&devices->via.array.ptr[i], "error");
        if (!loss || loss->type != MSGPACK_OBJECT_STR)
            continue;
        output_escaped(file, loss->via.str.ptr, loss->via.str.size);
        fputc('\n', file);
    }
}

void status_print(FILE *file, const msgpack_object *status, bool is_live)
{
    if (read_is_true(read_entry(status, "draining")))
        fputs("The daemon is draining: it refuses new sessions.\n\n", file);
    print_table(file, device_columns, read_entry(status, "devices"), NULL, is_live);
    status_print_losses(file, read_entry(status, "devices"));
    fputc('\n', file);
    print_table(file, user_columns, read_entry(status, "users"),
                read_entry(status, "users_left_out"), is_live);
    fputc('\n', file);
    print_table(file, session_columns, read_entry(status, "sessions"),
                read_entry(status, "sessions_left_out"), is_live);
}

ad_status run_status(ad_session *session, const struct command_line *line, struct error *error)
{
    struct reply reply = {0};
    if (status_fetch(session, &reply, error) != AD_OK)
        return error->status;
    if (line->options & OPTION_JSON) {
        output_json(reply_result(&reply));
        putchar('\n');
    } else {
        status_print(stdout, reply_result(&reply), false);
    }
    reply_free(&reply);
    return AD_OK;
}
