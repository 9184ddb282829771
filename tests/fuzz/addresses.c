/* The parser of addresses. What it accepts means the same when it is written out again, and is safe
 * to hand to ssh. Nothing connects. */
#include "proto/address.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_harmless(const char *name)
{
    assert_int_not_equal(name[0], '-');
    assert_null(strpbrk(name, " !\"#$&'()*,/;<=>?[\\]^`{|}~"));
    for (; *name; name++)
        assert_in_range(*name, ' ', '~');
}

static void check_accepted(const struct address *address)
{
    static const char *const schemes[] = {"unix:", "tcp://", "tls://", "ssh://"};
    char text[512];
    if (address->kind == ADDRESS_UNIX) {
        snprintf(text, sizeof text, "unix:%s", address->path);
    } else {
        require_harmless(address->user);
        require_harmless(address->host);
        assert_in_range(address->port, 0, 65535);
        snprintf(text, sizeof text, "%s%s%s[%s]:%d", schemes[address->kind], address->user,
                 address->user[0] ? "@" : "", address->host, address->port);
    }
    struct address again;
    assert_int_equal(address_parse(text, &again, &(struct error){0}), AD_OK);
    assert_int_equal(again.kind, address->kind);
    assert_int_equal(again.port, address->port);
    assert_string_equal(again.path, address->path);
    assert_string_equal(again.host, address->host);
    assert_string_equal(again.user, address->user);
}

static void run(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct address address;
    struct error error;
    if (address_parse(text, &address, &error) == AD_OK)
        check_accepted(&address);
    else
        fuzz_require_message(error.text);
    free(text);
}

static void list_seeds(fuzz_input *take)
{
    static const char *const seeds[] = {"unix:/run/arrayd/arrayd.sock",    "tcp://127.0.0.1:7000",
                                        "tls://[fe80::1%eth0]:65535",      "ssh://gpu.example.org",
                                        "ssh://ada@example.org@[::1]:22",  "ssh://-oOption=x",
                                        "tcp://host:99999999999999999999", NULL};
    fuzz_take_texts(take, seeds);
}

const struct fuzz_target fuzz_target = {.run = run, .list_seeds = list_seeds, .variants = 1000};
