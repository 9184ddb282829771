/* The tokens that identify network clients, kept as hashes in the state folder. Loop thread only.
 */
#ifndef DAEMON_ADMIN_TOKENS_H
#define DAEMON_ADMIN_TOKENS_H

#include "tls/key.h"

#include <stdbool.h>
#include <uv.h>

enum { TOKEN_NAME_BYTES = 65, TOKEN_TEXT_BYTES = 80, USER_NAME_BYTES = 72 };

struct token {
    char name[TOKEN_NAME_BYTES];
    char user[USER_NAME_BYTES];         /* token:NAME, or the unix:UID that it acts as */
    int64_t created;                    /* Unix seconds */
    unsigned char hash[TLS_HASH_BYTES]; /* SHA-256 of the token's text */
    struct tls_key key;                 /* its identity is empty until tokens_find_key needs it */
};

struct tokens;

/* Reads the file, if there is one yet. This alone blocks. */
ad_status tokens_open(uv_loop_t *loop, const char *state_dir, struct tokens **tokens,
                      struct error *error);

/* Only once the loop has run dry. */
void tokens_close(struct tokens *tokens);

/* These results are valid until the loop next runs. The first two give NULL for a wrong token,
 * or with errno set to ENOMEM if they could not tell. */
const struct token *tokens_match(const struct tokens *tokens, const char *text, size_t length);
const struct tls_key *tokens_find_key(struct tokens *tokens, const char *identity);
const struct token *tokens_list(const struct tokens *tokens, size_t *count);

/* `error` is NULL on success; `text` is the new token after tokens_add, else NULL. */
typedef void tokens_done(void *context, const struct error *error, const char *text);

/* Changes queue up, and each takes effect once it is safely on disk. If the call returns AD_OK,
 * `done` runs exactly once, on the loop, never from inside the call. `uid` is -1 for none. */
ad_status tokens_add(struct tokens *tokens, const char *name, int64_t uid, tokens_done *done,
                     void *context, struct error *error);
ad_status tokens_revoke(struct tokens *tokens, const char *name, tokens_done *done, void *context,
                        struct error *error);

#endif
