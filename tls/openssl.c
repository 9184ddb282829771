#include "tls/openssl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define LIBRARY "libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)

struct openssl openssl;

ad_status openssl_error(ad_status status, const char *what, struct error *error)
{
    const char *reason = openssl.ERR_reason_error_string(openssl.ERR_peek_error());
    openssl.ERR_clear_error();
    return error_set(error, status, "%s: %s", what, reason ? reason : "OpenSSL gives no reason");
}

static bool find_functions(void)
{
    static const struct {
        const char *name;
        void *place;
    } functions[] = {
#define OPENSSL_ROW(name) {#name, (void *)&openssl.name},
        OPENSSL_FUNCTIONS(OPENSSL_ROW)
#undef OPENSSL_ROW
    };
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < sizeof functions / sizeof *functions; i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return false;
        memcpy(functions[i].place, (const void *)&function, sizeof function);
    }
    return library != NULL;
}

/* Everything is pinned, whatever the system's configuration prefers. */
static bool configure(SSL_CTX *context)
{
    /* Recorded traffic must stay secret though the token leaks later. */
    openssl.SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
    /* Or a peer could keep one read busy for long with records that carry no data. */
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_CLEAR_MODE, SSL_MODE_AUTO_RETRY, NULL);
    /* A ticket or a cached session would outlive its token's revocation. */
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
    return openssl.SSL_CTX_set_num_tickets(context, 0) &&
           openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_3_VERSION, NULL) &&
           openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MAX_PROTO_VERSION, TLS1_3_VERSION, NULL) &&
           openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_GROUPS_LIST, 0, "X25519") &&
           openssl.SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
}

static ad_status start(struct error *error)
{
    if (!find_functions())
        return error_set(error, AD_ERROR_UNSUPPORTED, "tls:// needs OpenSSL; install it (%s)",
                         dlerror());
    /* Other threads may still be sending while the program exits. */
    SSL_CTX *context = openssl.OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL)
                           ? openssl.SSL_CTX_new(openssl.TLS_method())
                           : NULL;
    if (context && configure(context)) {
        openssl.context = context;
        return AD_OK;
    }
    openssl.SSL_CTX_free(context);
    return openssl_error(AD_ERROR_UNSUPPORTED, "cannot set up TLS 1.3", error);
}

ad_status openssl_load(struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const ad_status status = openssl.context ? AD_OK : start(error);
    pthread_mutex_unlock(&lock);
    return status;
}
