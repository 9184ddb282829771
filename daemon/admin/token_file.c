#include "daemon/admin/token_file.h"

#include "daemon/admin/folders.h"
#include "daemon/admin/quantity.h"
#include "proto/lines.h"
#include "proto/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MAGIC "arrayd-tokens"
#define HEX_DIGITS "0123456789abcdef"

enum { FORMAT_VERSION = 1, HASH_BYTES = sizeof((struct token){0}.hash) };

/* Longer than any that the kernel takes, so a path is refused rather than cut. */
struct path {
    char text[PATH_MAX + 16];
};

static struct path path_in(const char *folder, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static ad_status fail(const char *verb, const char *path, struct error *error)
{
    return error_set(error, AD_ERROR_FILE, "cannot %s %s: %s", verb, path, strerror(errno));
}

ad_status token_list_append(struct token_list *list, const struct token *token, struct error *error)
{
    struct token *items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return error_set(error, AD_ERROR_MEMORY, "out of memory for the list of tokens");
    list->items = items;
    items[list->count++] = *token;
    return AD_OK;
}

struct token *token_list_find(const struct token_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

bool token_name_valid(const char *name)
{
    for (const char *character = name; *character; character++)
        if (!isascii(*character) || !(isalnum(*character) || strchr("._-", *character)))
            return false;
    return isalnum(name[0]) && strlen(name) < TOKEN_NAME_BYTES;
}

void token_hex(const unsigned char *bytes, size_t count, char *text)
{
    for (size_t i = 0; i < count; i++) {
        *text++ = HEX_DIGITS[bytes[i] >> 4];
        *text++ = HEX_DIGITS[bytes[i] & 15];
    }
    *text = '\0';
}

static bool parse_hash(const char *text, unsigned char *hash)
{
    const size_t digits = strspn(text, HEX_DIGITS "ABCDEF");
    if (digits != 2 * (size_t)HASH_BYTES || text[digits])
        return false;
    for (size_t i = 0; i < HASH_BYTES; i++)
        hash[i] = (unsigned char)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return true;
}

static bool user_valid(const char *user, const char *name)
{
    uint64_t uid;
    if (strncmp(user, "unix:", 5) == 0)
        return quantity_count(user + 5, &uid) && uid < UINT32_MAX && strlen(user) < USER_NAME_BYTES;
    return strncmp(user, "token:", 6) == 0 && strcmp(user + 6, name) == 0;
}

/* Gives "" once there are no more. */
static const char *take_field(char **line)
{
    const char *field = *line ? strsep(line, LINE_BLANKS) : "";
    if (*line)
        *line += strspn(*line, LINE_BLANKS);
    return field;
}

/* Returns what is wrong, or NULL. Comments are refused because the next change would drop them. */
static const char *parse_token(char *line, const struct token_list *list, struct token *token)
{
    const char *name = take_field(&line), *user = take_field(&line);
    const char *created = take_field(&line), *hash = take_field(&line);
    uint64_t seconds;
    if (!*hash || line)
        return "expected NAME USER CREATED HASH, and no comment";
    if (!token_name_valid(name))
        return "NAME is not a token's name";
    if (token_list_find(list, name))
        return "an earlier line has the same NAME";
    if (!user_valid(user, name))
        return "USER is neither token:NAME nor unix:UID";
    if (!quantity_count(created, &seconds))
        return "CREATED is not a whole number";
    if (!parse_hash(hash, token->hash))
        return "HASH is not 64 hexadecimal digits";
    for (size_t i = 0; i < list->count; i++)
        if (memcmp(list->items[i].hash, token->hash, HASH_BYTES) == 0)
            return "an earlier line has the same HASH";
    memcpy(token->name, name, strlen(name) + 1);
    memcpy(token->user, user, strlen(user) + 1);
    token->created = (int64_t)seconds;
    return NULL;
}

static ad_status damaged(const char *path, const struct lines *lines, const char *fault,
                         struct error *error)
{
    return error_set(error, AD_ERROR_FILE,
                     "%s is damaged at line %d: %s; mend or restore it, or move it away to start "
                     "without tokens",
                     text_path(path).text, lines->number ? lines->number : 1, fault);
}

static ad_status parse_tokens(struct lines *lines, const char *path, struct token_list *list,
                              struct error *error)
{
    char *line;
    uint64_t version;
    struct error cause;
    if (lines_next(lines, &line, &cause) != AD_OK)
        return damaged(path, lines, cause.text, error);
    if (strcmp(take_field(&line), MAGIC) != 0 || !line || !quantity_count(line, &version) ||
        version == 0)
        return damaged(path, lines, "expected `" MAGIC " 1`", error);
    if (version > FORMAT_VERSION)
        return error_set(error, AD_ERROR_FILE,
                         "%s has format %" PRIu64 ", from a newer arrayd; upgrade, or use another "
                         "--state-dir",
                         path, version);

    for (;;) {
        if (lines_next(lines, &line, &cause) != AD_OK)
            return damaged(path, lines, cause.text, error);
        if (!line)
            return AD_OK;
        struct token token = {0};
        const char *fault = parse_token(line, list, &token);
        const ad_status status =
            fault ? damaged(path, lines, fault, error) : token_list_append(list, &token, error);
        if (status != AD_OK)
            return status;
    }
}

static ad_status read_tokens(FILE *file, const char *path, struct token_list *list,
                             struct error *error)
{
    /* This takes the whole file, or stops after a zero byte, which is then refused. */
    char *text = NULL, nothing[1];
    size_t capacity = 0;
    const ssize_t size = getdelim(&text, &capacity, '\0', file);
    struct lines lines = size > 0 ? lines_of(text, (size_t)size) : lines_of(nothing, 0);
    const ad_status status = ferror(file) || (size < 0 && !feof(file))
                                 ? fail("read", path, error)
                                 : parse_tokens(&lines, path, list, error);
    free(text);
    return status;
}

ad_status token_file_read(const char *folder, struct token_list *list, struct error *error)
{
    *list = (struct token_list){0};
    const struct path path = path_in(folder, "tokens");
    FILE *file = fopen(path.text, "re");
    if (!file)
        return errno == ENOENT ? AD_OK : fail("read", path.text, error);
    const ad_status status = read_tokens(file, path.text, list, error);
    fclose(file);
    if (status != AD_OK) {
        free(list->items);
        *list = (struct token_list){0};
    }
    return status;
}

ad_status token_file_lock(const char *folder, int *lock, struct error *error)
{
    ad_status status = folder_ensure(folder, 0700, error);
    if (status != AD_OK)
        return status;
    const struct path path = path_in(folder, "tokens.lock");
    *lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (*lock < 0)
        return fail("open", path.text, error);
    while (flock(*lock, LOCK_EX) != 0) {
        if (errno == EINTR)
            continue;
        status = fail("lock", path.text, error);
        close(*lock);
        break;
    }
    return status;
}

static bool write_tokens(int descriptor, const struct token_list *list)
{
    if (dprintf(descriptor, MAGIC " %d\n", FORMAT_VERSION) < 0)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const struct token *token = &list->items[i];
        char hash[2 * HASH_BYTES + 1];
        token_hex(token->hash, HASH_BYTES, hash);
        if (dprintf(descriptor, "%s %s %" PRId64 " %s\n", token->name, token->user, token->created,
                    hash) < 0)
            return false;
    }
    return fsync(descriptor) == 0;
}

static ad_status sync_folder(const char *folder, struct error *error)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return fail("open", folder, error);
    /* EINVAL comes from file systems that have nothing to sync for a folder. */
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
    const ad_status status = synced ? AD_OK : fail("sync", folder, error);
    close(descriptor);
    return status;
}

ad_status token_file_write(const char *folder, const struct token_list *list, struct error *error)
{
    const struct path path = path_in(folder, "tokens"), draft = path_in(folder, "tokens.new");
    unlink(draft.text); /* a crash may have left one */
    const int descriptor = open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail("write", draft.text, error);
    const bool replaced = write_tokens(descriptor, list) && rename(draft.text, path.text) == 0;
    const ad_status status =
        replaced ? sync_folder(folder, error) : fail("write", path.text, error);
    close(descriptor);
    if (!replaced)
        unlink(draft.text);
    return status;
}
