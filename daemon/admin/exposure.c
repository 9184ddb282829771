#include "daemon/admin/exposure.h"

#include <netdb.h>

static bool is_loopback(const struct sockaddr *name)
{
    if (name->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)name)->sin_addr.s_addr) >> 24 == 127;
    return name->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)name)->sin6_addr);
}

const char *exposure_fault(const struct address *address, const struct sockaddr *name,
                           bool allows_remote)
{
    if (allows_remote || address->kind == ADDRESS_TLS || is_loopback(name))
        return NULL;
    return "tcp:// is not encrypted, so it stays on loopback; use tls://, or --allow-remote-tcp";
}

ad_status exposure_check(const struct address *address, bool allows_remote, struct error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    struct addrinfo *found;
    if (address->kind == ADDRESS_UNIX || getaddrinfo(address->host, NULL, &hints, &found) != 0)
        return AD_OK;
    const char *fault = exposure_fault(address, found->ai_addr, allows_remote);
    freeaddrinfo(found);
    return fault ? error_set(error, AD_ERROR_VALUE, "cannot listen on %s: %s", address->host, fault)
                 : AD_OK;
}
