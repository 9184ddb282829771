#include "client/src/token.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static ad_status take(const char *text, size_t length, char *token, struct error *error)
{
    if (length > TOKEN_LONGEST)
        return error_set(error, AD_ERROR_VALUE, "a token has at most %d bytes", TOKEN_LONGEST);
    memcpy(token, text, length);
    token[length] = '\0';
    return AD_OK;
}

static ad_status cannot_read(const char *path, struct error *error)
{
    return error_set(error, AD_ERROR_FILE, "cannot read the token file %s: %s", path,
                     strerror(errno));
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

    char line[TOKEN_LONGEST + 2] = "";
    if (!fgets(line, sizeof line, file) && ferror(file))
        return cannot_read(path, error);
    const size_t length = strcspn(line, " \t\r\n");
    if (length == 0)
        return error_set(error, AD_ERROR_VALUE, "the token file %s does not start with a token",
                         path);
    return take(line, length, token, error);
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

    const ad_status status = text   ? take(text, strlen(text), token, error)
                             : path ? read_file(path, token, error)
                                    : AD_OK;
    if (status != AD_OK || token[0] || address->kind == ADDRESS_TCP)
        return status;
    return error_set(error, AD_ERROR_DENIED,
                     "tls:// needs a token from `arrayctl token add`; set ARRAYD_TOKEN, or keep it "
                     "in ~/.config/arrayd/token");
}
