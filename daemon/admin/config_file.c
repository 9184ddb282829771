#include "daemon/admin/config_file.h"

#include "proto/lines.h"
#include "proto/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { FILE_MAX_BYTES = 1 << 20 };

struct parser {
    struct lines lines;
    char *user; /* NULL outside [user NAME] */
    config_file_take *take;
    void *context;
};

static ad_status bad_line(struct error *error)
{
    return error_set(error, AD_ERROR_VALUE, "expected KEY = VALUE, [SECTION] or a # comment");
}

/* `name` follows the opening bracket. */
static ad_status enter_section(struct parser *parser, char *name, struct error *error)
{
    char *after = strchr(name, ']');
    if (!after)
        return bad_line(error);
    *after++ = '\0';
    ad_status status = line_value(after, &after, error);
    if (status != AD_OK)
        return status;
    if (*after)
        return error_set(error, AD_ERROR_VALUE,
                         "only a comment may follow ]; give the rest a line of its own");

    name += strspn(name, LINE_BLANKS);
    const size_t word = strcspn(name, LINE_BLANKS);
    if (word == strlen("user") && name[word] && strncasecmp(name, "user", word) == 0)
        return line_value(name + word, &parser->user, error);
    parser->user = NULL;
    status = line_value(name, &name, error);
    if (status != AD_OK || strcasecmp(name, "arrayd") == 0)
        return status;
    return error_set(error, AD_ERROR_VALUE, "unknown section [%s]; use [arrayd] or [user NAME]",
                     text_escape(name, strlen(name)).text);
}

static ad_status parse_line(struct parser *parser, char *line, struct error *error)
{
    if (line_is_comment(line))
        return AD_OK;
    if (*line == '[')
        return enter_section(parser, line + 1, error);

    char *separator = line + strcspn(line, "=:#;"), *key, *value;
    const bool has_value = *separator == '=' || *separator == ':';
    *separator = '\0';
    ad_status status = line_value(line, &key, error);
    if (status == AD_OK)
        status = has_value && *key ? line_value(separator + 1, &value, error) : bad_line(error);
    if (status != AD_OK)
        return status;
    const struct config_entry entry = {parser->lines.number, parser->user, key, value};
    return parser->take(parser->context, &entry, error);
}

static ad_status out_of_memory(const char *path, struct error *error)
{
    return error_set(error, AD_ERROR_MEMORY, "out of memory reading %s", text_path(path).text);
}

ad_status config_file_parse(const char *path, const char *text, size_t size, config_file_take *take,
                            void *context, struct error *error)
{
    if (size > FILE_MAX_BYTES)
        return error_set(error, AD_ERROR_FILE, "%s is too large: a configuration may have %s",
                         text_path(path).text, text_bytes(FILE_MAX_BYTES).text);
    char *copy = malloc(size + 1), *line;
    if (!copy)
        return out_of_memory(path, error);
    memcpy(copy, text, size);

    struct parser parser = {.lines = lines_of(copy, size), .take = take, .context = context};
    ad_status status;
    do {
        status = lines_next(&parser.lines, &line, error);
        if (line)
            status = parse_line(&parser, line, error);
    } while (line && status == AD_OK);
    free(copy);
    return status == AD_OK ? AD_OK : lines_blame(path, parser.lines.number, error);
}

ad_status config_file_read(const char *path, char **text, size_t *size, struct error *error)
{
    *text = malloc(FILE_MAX_BYTES + 1);
    if (!*text)
        return out_of_memory(path, error);
    FILE *file = fopen(path, "re");
    *size = file ? fread(*text, 1, FILE_MAX_BYTES + 1, file) : 0;
    const ad_status status = !file || ferror(file)
                                 ? error_set(error, AD_ERROR_FILE, "cannot read %s: %s",
                                             text_path(path).text, strerror(errno))
                                 : AD_OK;
    if (file)
        fclose(file);
    return status;
}
