#include "daemon/admin/tokens.h"

#include "daemon/admin/token_file.h"
#include "proto/text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Lets people, and scanners for leaked secrets, tell what the text is. */
#define TOKEN_PREFIX "adt_"

enum { SECRET_BYTES = 32 };

/* Belongs to a pool thread while it is first in the queue. */
struct change {
    uv_work_t work;
    struct tokens *tokens;
    struct change *next;
    tokens_done *done;
    void *context;

    bool adds;
    bool was_known; /* to this daemon, though another may have revoked it since */
    struct token token;
    char text[TOKEN_TEXT_BYTES];

    struct token_list list; /* the file's contents afterwards */
    struct error error;
};

struct tokens {
    uv_loop_t *loop;
    char folder[PATH_MAX];
    struct token_list list;
    struct change *queue;
};

ad_status tokens_open(uv_loop_t *loop, const char *state_dir, struct tokens **tokens,
                      struct error *error)
{
    struct token_list list;
    const ad_status status = token_file_read(state_dir, &list, error);
    if (status != AD_OK)
        return status;
    *tokens = calloc(1, sizeof **tokens);
    if (!*tokens) {
        free(list.items);
        return error_set(error, AD_ERROR_MEMORY, "out of memory for the list of tokens");
    }
    (*tokens)->loop = loop;
    (*tokens)->list = list;
    snprintf((*tokens)->folder, sizeof(*tokens)->folder, "%s", state_dir);
    return AD_OK;
}

void tokens_close(struct tokens *tokens)
{
    if (tokens)
        free(tokens->list.items);
    free(tokens);
}

const struct token *tokens_match(const struct tokens *tokens, const char *text, size_t length)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];
    const bool has_hash = SHA256((const unsigned char *)text, length, hash) != NULL;
    errno = has_hash ? ENOENT : ENOMEM;
    if (!has_hash)
        return NULL;
    const struct token *match = NULL;
    for (size_t i = 0; i < tokens->list.count; i++)
        if (CRYPTO_memcmp(hash, tokens->list.items[i].hash, sizeof hash) == 0)
            match = &tokens->list.items[i];
    return match;
}

const struct tls_key *tokens_find_key(struct tokens *tokens, const char *identity)
{
    int cause = ENOENT;
    for (size_t i = 0; i < tokens->list.count; i++) {
        struct token *token = &tokens->list.items[i];
        struct error ignored;
        const bool has_key = token->key.identity[0] ||
                             tls_key_from_hash(token->hash, &token->key, &ignored) == AD_OK;
        if (has_key && strcmp(token->key.identity, identity) == 0)
            return &token->key;
        cause = has_key ? cause : ENOMEM;
    }
    errno = cause;
    return NULL;
}

const struct token *tokens_list(const struct tokens *tokens, size_t *count)
{
    *count = tokens->list.count;
    return tokens->list.items;
}

static ad_status edit_list(struct change *change)
{
    struct token_list *list = &change->list;
    const char *name = change->token.name;
    struct token *existing = token_list_find(list, name);
    if (change->adds && existing)
        return error_set(&change->error, AD_ERROR_VALUE,
                         "there is a token named '%s' already; revoke it or pick another name",
                         name);
    if (change->adds)
        return token_list_append(list, &change->token, &change->error);

    if (existing) {
        list->count--;
        memmove(existing, existing + 1,
                (size_t)(list->items + list->count - existing) * sizeof *existing);
    } else if (!change->was_known) {
        return error_set(&change->error, AD_ERROR_VALUE,
                         "there is no token named '%s'; see `arrayctl token list`", name);
    }
    return AD_OK;
}

/* Starts from the file, not from memory, since another daemon may share the folder. */
static void change_file(uv_work_t *work)
{
    struct change *change = work->data;
    const char *folder = change->tokens->folder;
    int lock;
    if (token_file_lock(folder, &lock, &change->error) != AD_OK)
        return;
    if (token_file_read(folder, &change->list, &change->error) == AD_OK &&
        edit_list(change) == AD_OK)
        token_file_write(folder, &change->list, &change->error);
    close(lock);
}

static void change_free(struct change *change)
{
    OPENSSL_cleanse(change->text, sizeof change->text);
    free(change->list.items);
    free(change);
}

static void finish_change(uv_work_t *work, int result);

static void start_first(struct tokens *tokens)
{
    struct change *change = tokens->queue;
    change->was_known = token_list_find(&tokens->list, change->token.name) != NULL;
    change->work.data = change;
    uv_queue_work(tokens->loop, &change->work, change_file, finish_change);
}

static void finish_change(uv_work_t *work, int result)
{
    (void)result; /* nothing cancels the work */
    struct change *change = work->data;
    struct tokens *tokens = change->tokens;
    const bool succeeded = change->error.status == AD_OK;
    if (succeeded) {
        const struct token_list old = tokens->list;
        tokens->list = change->list;
        change->list = old;
    }
    tokens->queue = change->next;
    if (tokens->queue)
        start_first(tokens);
    change->done(change->context, succeeded ? NULL : &change->error,
                 succeeded && change->adds ? change->text : NULL);
    change_free(change);
}

static ad_status change_new(const char *name, struct change **change, struct error *error)
{
    if (!token_name_valid(name))
        return error_set(error, AD_ERROR_VALUE,
                         "'%s' cannot name a token: use up to %d letters, digits, '.', '_' and "
                         "'-', starting with a letter or digit",
                         text_escape(name, strlen(name)).text, TOKEN_NAME_BYTES - 1);
    *change = calloc(1, sizeof **change);
    if (!*change)
        return error_set(error, AD_ERROR_MEMORY, "out of memory for a change of tokens");
    memcpy((*change)->token.name, name, strlen(name) + 1);
    return AD_OK;
}

static void enqueue(struct tokens *tokens, struct change *change, tokens_done *done, void *context)
{
    change->tokens = tokens;
    change->done = done;
    change->context = context;
    struct change **end = &tokens->queue;
    while (*end)
        end = &(*end)->next;
    *end = change;
    if (tokens->queue == change)
        start_first(tokens);
}

static bool make_secret(char *text, unsigned char *hash)
{
    unsigned char secret[SECRET_BYTES];
    if (RAND_priv_bytes(secret, sizeof secret) != 1)
        return false;
    token_hex(secret, sizeof secret, stpcpy(text, TOKEN_PREFIX));
    OPENSSL_cleanse(secret, sizeof secret);
    return SHA256((const unsigned char *)text, strlen(text), hash) != NULL;
}

ad_status tokens_add(struct tokens *tokens, const char *name, int64_t uid, tokens_done *done,
                     void *context, struct error *error)
{
    if (uid < -1 || uid >= UINT32_MAX)
        return error_set(error, AD_ERROR_VALUE, "%" PRId64 " is not a Unix user id", uid);
    struct change *change;
    const ad_status status = change_new(name, &change, error);
    if (status != AD_OK)
        return status;

    struct token *token = &change->token;
    if (!make_secret(change->text, token->hash)) {
        change_free(change);
        return error_set(error, AD_ERROR_BACKEND, "OpenSSL cannot make a random token");
    }
    if (uid < 0)
        snprintf(token->user, sizeof token->user, "token:%s", name);
    else
        snprintf(token->user, sizeof token->user, "unix:%" PRId64, uid);
    token->created = time(NULL);
    change->adds = true;
    enqueue(tokens, change, done, context);
    return AD_OK;
}

ad_status tokens_revoke(struct tokens *tokens, const char *name, tokens_done *done, void *context,
                        struct error *error)
{
    struct change *change;
    const ad_status status = change_new(name, &change, error);
    if (status == AD_OK)
        enqueue(tokens, change, done, context);
    return status;
}
