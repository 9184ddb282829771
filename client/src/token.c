#include "client/src/token.h"

#include "proto/lines.h"
#include "proto/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_MAX_BYTES = 64 << 10 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Leaves out the line end that comes along from a file or a command's output. */
static ad_status take(const char *text, char *token, struct error *error)
{
    text += strspn(text, LINE_BLANKS "\r\n");
    size_t length = strlen(text);
    while (length > 0 && strchr(LINE_BLANKS "\r\n", text[length - 1]))
        length--;
    if (length > TOKEN_LONGEST)
        return error_set(error, AD_ERROR_VALUE, "a token has at most %d bytes", TOKEN_LONGEST);
    memcpy(token, text, length);
    token[length] = '\0';
    return AD_OK;
}

static ad_status cannot_read(const char *path, struct error *error)
{
    return error_set(error, AD_ERROR_FILE, "cannot read the token file %s: %s",
                     text_path(path).text, strerror(errno));
}

static ad_status parse_line(char *line, char *token, struct error *error)
{
    char *value;
    const ad_status status = line_value(line, &value, error);
    if (status != AD_OK || !*value)
        return status;
    if (*token || strpbrk(value, LINE_BLANKS "=:,;#'\"`"))
        return error_set(error, AD_ERROR_VALUE,
                         "a token file holds one token, and otherwise only # comments");
    return take(value, token, error);
}

static ad_status parse(const char *path, char *text, size_t size, char *token, struct error *error)
{
    struct lines lines = lines_of(text, size);
    char *line;
    do {
        if (lines_next(&lines, &line, error) != AD_OK ||
            (line && parse_line(line, token, error) != AD_OK))
            return lines_blame(path, lines.number, error);
    } while (line);
    return *token ? AD_OK
                  : error_set(error, AD_ERROR_VALUE,
                              "the token file %s holds no token; get one with `arrayctl token add`",
                              text_path(path).text);
}

static ad_status read_private(FILE *file, const char *path, char *token, struct error *error)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return cannot_read(path, error);
    if (S_ISREG(facts.st_mode) && (facts.st_mode & 077))
        return error_set(
            error, AD_ERROR_DENIED,
            "the token file %s is open to other users (mode %03o); run chmod 600 on it", path,
            (unsigned)facts.st_mode & 0777);

    char *text = malloc(FILE_MAX_BYTES + 1);
    if (!text)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    const size_t size = fread(text, 1, FILE_MAX_BYTES + 1, file);
    ad_status status;
    if (ferror(file))
        status = cannot_read(path, error);
    else if (size > FILE_MAX_BYTES)
        status = error_set(error, AD_ERROR_VALUE, "%s is too large for a token file",
                           text_path(path).text);
    else
        status = parse(path, text, size, token, error);
    free(text);
    return status;
}

static ad_status read_file(const char *path, char *token, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return cannot_read(path, error);
    const ad_status status = read_private(file, path, token, error);
    fclose(file);
    return status;
}

static const char *find_usual_file(char path[PATH_MAX])
{
    const char *configuration = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (configuration && configuration[0] == '/')
        snprintf(path, PATH_MAX, "%s/arrayd/token", configuration);
    else if (home)
        snprintf(path, PATH_MAX, "%s/.config/arrayd/token", home);
    else
        return NULL;
    return access(path, F_OK) == 0 ? path : NULL;
}

ad_status token_find(const struct address *address, const char *given,
                     char token[TOKEN_LONGEST + 1], struct error *error)
{
    token[0] = '\0';
    if (address->kind != ADDRESS_TCP && address->kind != ADDRESS_TLS)
        return AD_OK;
    const char *text = given ? given : variable("ARRAYD_TOKEN");
    const char *path = variable("ARRAYD_TOKEN_FILE");
    char usual[PATH_MAX];
    /* A slip in the address must not send that one across the network in clear. */
    if (!text && !path && address->kind == ADDRESS_TLS)
        path = find_usual_file(usual);

    const ad_status status = text   ? take(text, token, error)
                             : path ? read_file(path, token, error)
                                    : AD_OK;
    if (status != AD_OK || token[0] || address->kind == ADDRESS_TCP)
        return status;
    return error_set(error, AD_ERROR_DENIED,
                     "tls:// needs a token from `arrayctl token add`; set ARRAYD_TOKEN, or keep it "
                     "in ~/.config/arrayd/token");
}
