#include "proto/address.h"

#include "proto/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* These return what is wrong, or NULL. */
static const char *parse_unix(const char *path, struct address *address)
{
    if (!*path)
        return "the path is missing";
    if (strlen(path) >= sizeof address->path)
        return "a socket's path can have at most 107 bytes";
    memcpy(address->path, path, strlen(path) + 1);
    return NULL;
}

static bool copy_name(char *name, size_t capacity, const char *text, size_t length,
                      const char *marks)
{
    if (length == 0 || length >= capacity || text[0] == '-')
        return false;
    for (size_t i = 0; i < length; i++)
        if (!strchr(LETTERS DIGITS "._-", text[i]) && !strchr(marks, text[i]))
            return false;
    memcpy(name, text, length);
    return true;
}

static const char *parse_host(const char *host, size_t length, struct address *address)
{
    const bool has_brackets = length >= 2 && host[0] == '[' && host[length - 1] == ']';
    if (has_brackets) {
        host++;
        length -= 2;
    } else if (memchr(host, ':', length)) {
        return "write an IPv6 address in brackets";
    }
    if (length == 0 || length >= sizeof address->host)
        return "the host is missing or too long";
    if (!copy_name(address->host, sizeof address->host, host, length, has_brackets ? ":%" : ""))
        return "a host has only letters, digits, '.', '_' and '-', and does not start with '-'";
    return NULL;
}

static const char *parse_host_and_port(const char *host, struct address *address)
{
    const char *colon = strrchr(host, ':');
    if (!colon || !colon[1] || strspn(colon + 1, DIGITS) != strlen(colon + 1))
        return "it must end in :PORT";
    const long port = strtol(colon + 1, NULL, 10);
    if (port > 65535)
        return "the port is above 65535";
    address->port = (int)port;
    return parse_host(host, (size_t)(colon - host), address);
}

static const char *parse_ssh(const char *host, struct address *address)
{
    const char *at = strrchr(host, '@');
    if (at && !copy_name(address->user, sizeof address->user, host, (size_t)(at - host), "@"))
        return "a user has 1 to 63 letters, digits, '.', '_', '@' and '-', and does not start "
               "with '-'";
    host = at ? at + 1 : host;
    const char *colon = strrchr(host, ':');
    return colon && !strchr(colon, ']') ? parse_host_and_port(host, address)
                                        : parse_host(host, strlen(host), address);
}

static const struct {
    const char *prefix;
    const char *(*parse)(const char *rest, struct address *address);
} schemes[] = {
    [ADDRESS_UNIX] = {"unix:", parse_unix},
    [ADDRESS_TCP] = {"tcp://", parse_host_and_port},
    [ADDRESS_TLS] = {"tls://", parse_host_and_port},
    [ADDRESS_SSH] = {"ssh://", parse_ssh},
};

ad_status address_parse(const char *text, struct address *address, struct error *error)
{
    const char *fault = "use unix:PATH, tcp://HOST:PORT, tls://HOST:PORT or ssh://[USER@]HOST";
    for (unsigned kind = 0; kind < sizeof schemes / sizeof *schemes; kind++) {
        const size_t length = strlen(schemes[kind].prefix);
        if (strncasecmp(text, schemes[kind].prefix, length) == 0) {
            *address = (struct address){.kind = kind};
            fault = schemes[kind].parse(text + length, address);
        }
    }
    if (!fault)
        return AD_OK;
    return error_set(error, AD_ERROR_VALUE, "bad address '%s': %s",
                     text_escape(text, strlen(text)).text, fault);
}

ad_status address_user_folder(bool create, char *path, size_t capacity, struct error *error)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    struct stat facts;
    /* After su or sudo the variable may still name another user's folder. */
    const bool usable =
        runtime && runtime[0] == '/' && stat(runtime, &facts) == 0 && facts.st_uid == geteuid();
    const int length = usable ? snprintf(path, capacity, "%s/arrayd", runtime)
                              : snprintf(path, capacity, "/tmp/arrayd-%u", (unsigned)geteuid());
    if (length < 0 || (size_t)length >= capacity)
        return error_set(error, AD_ERROR_FILE, "XDG_RUNTIME_DIR is too long for a socket's path");

    if ((create && mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &facts) != 0)
        return error_set(error, AD_ERROR_FILE, "cannot use %s: %s", path, strerror(errno));
    if (!S_ISDIR(facts.st_mode) || facts.st_uid != geteuid() || (facts.st_mode & 077))
        return error_set(
            error, AD_ERROR_DENIED,
            "%s is not a folder that you alone can use; remove it, or set XDG_RUNTIME_DIR", path);
    return AD_OK;
}
