#include "daemon/net/listeners.h"

#include "daemon/admin/folders.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct opening {
    struct listener *listeners;
    int *count;
    const struct listener_options *options;
};

static ad_status standard_address(struct address *address, struct error *error)
{
    char folder[ADDRESS_PATH_BYTES] = ADDRESS_SYSTEM_FOLDER, text[2 * ADDRESS_PATH_BYTES];
    const ad_status status = geteuid() == 0
                                 ? folder_ensure(folder, 0755, error)
                                 : address_user_folder(true, folder, sizeof folder, error);
    if (status != AD_OK)
        return status;
    snprintf(text, sizeof text, "unix:%s/%s", folder, ADDRESS_SOCKET_NAME);
    return address_parse(text, address, error);
}

static struct listener *find_adopted(const struct opening *opening, const struct address *address)
{
    for (struct listener *at = opening->listeners; at < opening->listeners + *opening->count; at++)
        if (at->is_adopted && at->address.kind == address->kind &&
            at->address.port == address->port && strcmp(at->address.path, address->path) == 0 &&
            strcmp(at->address.host, address->host) == 0)
            return at;
    return NULL;
}

static ad_status open_one(const struct opening *opening, const struct address *address,
                          bool never_administers, struct error *error)
{
    struct listener *listener = find_adopted(opening, address);
    if (!listener) {
        if (*opening->count == CONFIG_MAX_LISTENERS)
            return error_too_many_listeners(error);
        listener = &opening->listeners[*opening->count];
        const ad_status status = listener_open(listener, address, opening->options, error);
        if (status != AD_OK)
            return status;
        ++*opening->count;
    }
    listener->never_administers |= never_administers;
    return AD_OK;
}

ad_status listeners_open(struct listener *listeners, int *count, const struct config *config,
                         const struct supervisor *supervisor,
                         const struct listener_options *options, struct error *error)
{
    const struct opening opening = {listeners, count, options};
    ad_status status = AD_OK;
    for (*count = 0; *count < supervisor->socket_count; ++*count) {
        struct listener *listener = &listeners[*count];
        status = listener_adopt(listener, supervisor->sockets[*count].descriptor,
                                supervisor->sockets[*count].uses_tls, options, error);
        if (status != AD_OK)
            return status;
        listener->never_administers = supervisor->sockets[*count].never_administers;
    }

    if (*count == 0 && config->listen.count == 0) {
        struct address address;
        status = standard_address(&address, error);
        if (status == AD_OK)
            status = open_one(&opening, &address, false, error);
    }
    for (int i = 0; i < config->listen.count && status == AD_OK; i++)
        status = open_one(&opening, &config->listen.items[i], false, error);
    for (int i = 0; i < config->listen_no_admin.count && status == AD_OK; i++)
        status = open_one(&opening, &config->listen_no_admin.items[i], true, error);

    for (int i = 0; i < *count && status == AD_OK; i++)
        log_info("listening on %s%s", listeners[i].name,
                 listeners[i].never_administers ? " (never administers)" : "");
    return status;
}
