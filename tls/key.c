#include "tls/key.h"

#include "tls/openssl.h"

#include <openssl/core_names.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool derive(const unsigned char *hash, char *label, unsigned char *bytes, size_t count)
{
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA256", strlen("SHA256")),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, (void *)hash, TLS_HASH_BYTES),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, label, strlen(label)),
        OSSL_PARAM_END,
    };
    EVP_KDF *hkdf = openssl.EVP_KDF_fetch(NULL, OSSL_KDF_NAME_HKDF, NULL);
    EVP_KDF_CTX *context = hkdf ? openssl.EVP_KDF_CTX_new(hkdf) : NULL;
    const bool derived = context && openssl.EVP_KDF_derive(context, bytes, count, parameters) == 1;
    openssl.EVP_KDF_CTX_free(context);
    openssl.EVP_KDF_free(hkdf);
    return derived;
}

ad_status tls_key_from_hash(const unsigned char hash[TLS_HASH_BYTES], struct tls_key *key,
                            struct error *error)
{
    unsigned char identity[TLS_IDENTITY_DIGITS / 2];
    if (openssl_load(error) != AD_OK)
        return error->status;
    if (!derive(hash, "arrayd tls key", key->secret, sizeof key->secret) ||
        !derive(hash, "arrayd tls identity", identity, sizeof identity))
        return openssl_error(AD_ERROR_UNSUPPORTED, "cannot derive a key", error);
    for (size_t i = 0; i < sizeof identity; i++)
        snprintf(key->identity + 2 * i, 3, "%02x", identity[i]);
    return AD_OK;
}

ad_status tls_key_from_token(const char *token, struct tls_key *key, struct error *error)
{
    unsigned char hash[TLS_HASH_BYTES];
    if (openssl_load(error) != AD_OK)
        return error->status;
    if (!openssl.SHA256((const unsigned char *)token, strlen(token), hash))
        return openssl_error(AD_ERROR_UNSUPPORTED, "cannot hash the token", error);
    const ad_status status = tls_key_from_hash(hash, key, error);
    openssl.OPENSSL_cleanse(hash, sizeof hash);
    return status;
}
