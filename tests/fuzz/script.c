#include "tests/fuzz/script.h"

#include "client/src/dial.h"
#include "proto/wire.h"
#include "tests/support/notation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HESITATIONS = 2, PIECE_BYTES = 15, WATCHED_DESCRIPTORS = 32 };

static struct {
    int flags;
    const char *next, *message_end, *end;
    int hesitations; /* the client gets a message only once it is really waiting */
    int descriptor_count;
} script;

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < WATCHED_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

const char *script_start(const uint8_t *data, size_t size)
{
    static char local[96];
    snprintf(local, sizeof local, "unix:%s/nothing", fuzz_folder);
    script.flags = data[0];
    script.next = script.message_end = (const char *)data + 1;
    script.end = (const char *)data + size;
    script.descriptor_count = count_descriptors();
    return script.flags & SCRIPT_IS_REMOTE ? "tcp://127.0.0.1:0" : local;
}

void script_end(void)
{
    assert_int_equal(count_descriptors(), script.descriptor_count);
}

/* A poll always finds it ready. */
static int open_stand_in(void)
{
    errno = ECONNREFUSED;
    return script.next < script.end ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
}

static int make_memory(void)
{
    const int memory = memfd_create("script", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    assert_int_equal(ftruncate(memory, 2 * (off_t)WIRE_MAX_CHUNK), 0);
    assert_int_equal(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL), 0);
    return memory;
}

/* All the rest, if it does not start with a whole message. */
static const char *find_message_end(void)
{
    struct reader reader;
    size_t used;
    assert_true(reader_init(&reader));
    reader_next(&reader, script.next, (size_t)(script.end - script.next), &(struct message){0},
                &used, &(struct error){0});
    reader_free(&reader);
    return used ? script.next + used : script.end;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(dial) __wrap_dial;
__typeof__(patience_poll) __wrap_patience_poll;
__typeof__(transport_connect) __wrap_transport_connect;
__typeof__(transport_send) __wrap_transport_send;
__typeof__(transport_receive) __wrap_transport_receive;

ad_status __wrap_dial(const struct address *address, struct endpoint *endpoint,
                      const struct patience *patience, int *socket, struct error *error)
{
    (void)address, (void)endpoint, (void)patience;
    error_format(error, AD_ERROR_CONNECTION, "the script is over");
    *socket = open_stand_in();
    return *socket < 0 ? AD_ERROR_CONNECTION : AD_OK;
}

int __wrap_transport_connect(const struct endpoint *endpoint)
{
    (void)endpoint;
    return open_stand_in();
}

/* So that there is no pause between tries. */
int __wrap_patience_poll(const struct patience *patience, struct pollfd *watches, size_t count)
{
    (void)patience, (void)watches, (void)count;
    return 0;
}

ssize_t __wrap_transport_send(int socket, const void *data, size_t size)
{
    (void)socket, (void)data;
    script.hesitations = HESITATIONS;
    return (ssize_t)size;
}

ssize_t __wrap_transport_receive(int socket, void *data, size_t size, int *descriptor)
{
    (void)socket;
    if (script.next == script.message_end) {
        errno = EAGAIN;
        if (script.hesitations-- > 0)
            return -1;
        script.hesitations = HESITATIONS;
        if (script.next == script.end)
            return 0;
        if ((uint8_t)*script.next == SCRIPT_DROP) {
            script.message_end = ++script.next;
            return 0;
        }
        script.message_end = find_message_end();
        if (script.flags & SCRIPT_PASSES_MEMORY) {
            descriptor_close(descriptor);
            *descriptor = make_memory();
        }
    }
    size_t count = (size_t)(script.message_end - script.next);
    count = count < size ? count : size;
    count = script.flags & SCRIPT_TRICKLES && count > PIECE_BYTES ? PIECE_BYTES : count;
    memcpy(data, script.next, count);
    script.next += count;
    return (ssize_t)count;
}
/* NOLINTEND(bugprone-reserved-identifier) */

void script_take(fuzz_input *take, int first_byte, const char *const *lines)
{
    enum { BIN_HEAD_BYTES = 2 };
    struct writer seed = {0}, line = {0};
    write_packed(&seed, &(uint8_t){(uint8_t)first_byte}, 1);
    for (; *lines; lines++, writer_truncate(&line, 0)) {
        if (strcmp(*lines, "drop") == 0) {
            write_packed(&seed, &(uint8_t){SCRIPT_DROP}, 1);
        } else if (**lines == '=') {
            write_notation(&line, *lines + 1);
            write_packed(&seed, line.data + BIN_HEAD_BYTES, line.size - BIN_HEAD_BYTES);
        } else {
            write_notation(&seed, *lines);
        }
    }
    take((const uint8_t *)seed.data, seed.size);
    writer_free(&line);
    writer_free(&seed);
}
