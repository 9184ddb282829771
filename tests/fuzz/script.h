/* Stands in for the client's sockets: whatever it dials, it receives the script, and what it sends
 * is dropped. One thread only. */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "tests/fuzz/fuzz.h"

/* MessagePack never uses this byte. Between messages, it ends a connection. */
enum { SCRIPT_DROP = 0xc1 };

/* The first byte holds these, and the rest is the daemon's side of the stream. Once that has been
 * used up, connections are refused. */
enum {
    SCRIPT_IS_REMOTE = 1,
    SCRIPT_PASSES_MEMORY = 2, /* a descriptor comes with every message */
    SCRIPT_TRICKLES = 4,      /* messages come in pieces */
    SCRIPT_OWN_BITS = 3,      /* the others are the target's */
};

/* The response to the `hello` with this id. */
#define SCRIPT_HELLO(id)                                                               \
    "[1, " id ", nil, {'version': 1, 'session': 1, 'window': true, 'grace_ms': 1000, " \
    "'listeners': ['unix:/a'], 'backends': [{'name': 'opencl', 'error': 'none'}], "    \
    "'default_device': 'cpu', 'devices': [{'name': 'cpu', 'description': 'A', "        \
    "'float64': true}, {'name': 'cuda:0', 'description': 'B', 'float64': false}]}]"

/* Returns the address to connect to. `size` is at least 1. */
const char *script_start(const uint8_t *data, size_t size);

/* Requires that the client has closed all its descriptors. */
void script_end(void);

/* A seed of the lines, which end with NULL. One is "drop", or messages in the notation of
 * notation.h, or else "=" and a bin in that notation, whose bytes are sent as they are. */
void script_take(fuzz_input *take, int first_byte, const char *const *lines);

#endif
