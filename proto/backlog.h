/* The bytes that one side of a resumable session has sent and may have to send again. A position
 * counts the bytes of that side's stream. No I/O; one thread at a time. */
#ifndef PROTO_BACKLOG_H
#define PROTO_BACKLOG_H

#include "proto/wire.h"

enum {
    /* Far more than sockets and a network hold, so that it costs no speed. */
    BACKLOG_MOST_BYTES = 64 << 20,
    BACKLOG_ACK_BYTES = 32 << 10, /* a receiver confirms once it has had so many more */
};

/* Zero it to start. The sender's `output` goes on from `end`. */
struct backlog {
    int64_t confirmed, end;
    size_t host_bytes;
    struct segment *first, *last, *spares;
    int spare_count;
};

/* Moves the first `count` bytes out of `output`; many are not copied. If it returns false, for lack
 * of memory, nothing has changed. */
bool backlog_take(struct backlog *backlog, struct writer *output, size_t count);

/* Lets go of what is before the position. */
void backlog_confirm(struct backlog *backlog, int64_t position);

/* Whether it and `output` have all that follows the position. */
bool backlog_reaches(const struct backlog *backlog, const struct writer *output, uint64_t position);

/* Makes `output` hold `prefix`, which has no place in the stream, and then all that follows a
 * position that it reaches. Takes `prefix`. False, with no change, for lack of memory. */
bool backlog_rewind(struct backlog *backlog, struct writer *output, int64_t position,
                    struct writer prefix);

/* Frees the memory that it keeps for reuse. */
void backlog_shed(struct backlog *backlog);

/* Leaves it as if zeroed. */
void backlog_free(struct backlog *backlog);

/* The notification that confirms a position, and back. */
void backlog_write_ack(struct writer *writer, uint64_t position);
bool backlog_read_ack(const struct message *message, uint64_t *position);

#endif
