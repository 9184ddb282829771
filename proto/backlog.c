#include "proto/backlog.h"

#include "proto/text.h"

#include <stdlib.h>

enum { SEGMENT_BYTES = 64 << 10, MOST_SPARES = 4 };

struct segment {
    struct segment *next;
    struct writer bytes;
    int64_t end;
};

static void free_segment(struct backlog *backlog, struct segment *segment)
{
    backlog->host_bytes -= segment->bytes.capacity;
    writer_free(&segment->bytes);
    free(segment);
}

static void retire(struct backlog *backlog, struct segment *segment)
{
    if (backlog->spare_count == MOST_SPARES || segment->bytes.capacity > WIRE_MAX_SPARE) {
        free_segment(backlog, segment);
        return;
    }
    writer_truncate(&segment->bytes, 0);
    segment->next = backlog->spares;
    backlog->spares = segment;
    backlog->spare_count++;
}

static struct segment *new_segment(struct backlog *backlog)
{
    struct segment *segment = backlog->spares;
    if (!segment)
        return calloc(1, sizeof *segment);
    backlog->spares = segment->next;
    backlog->spare_count--;
    segment->next = NULL;
    return segment;
}

/* The segment gets the output's own buffer, and the output gets the segment's. */
static bool exchange(struct segment *segment, struct writer *output, size_t count)
{
    write_packed(&segment->bytes, output->data + count, output->size - count);
    if (segment->bytes.failed)
        return false;
    const struct writer rest = segment->bytes;
    segment->bytes = *output;
    segment->bytes.size = count;
    *output = rest;
    return true;
}

static bool copy(struct segment *segment, struct writer *output, size_t count)
{
    write_packed(&segment->bytes, output->data, count);
    if (segment->bytes.failed)
        return false;
    memmove(output->data, output->data + count, output->size - count);
    output->size -= count;
    return true;
}

bool backlog_take(struct backlog *backlog, struct writer *output, size_t count)
{
    const bool is_large = count >= SEGMENT_BYTES;
    const bool is_new = is_large || !backlog->last || backlog->last->bytes.size >= SEGMENT_BYTES;
    struct segment *segment = is_new ? new_segment(backlog) : backlog->last;
    if (!segment)
        return false;
    const size_t capacity = segment->bytes.capacity;
    const bool is_taken = (is_large ? exchange : copy)(segment, output, count);
    backlog->host_bytes += segment->bytes.capacity - capacity;
    segment->bytes.failed = false;
    if (is_new && is_taken) {
        *(backlog->last ? &backlog->last->next : &backlog->first) = segment;
        backlog->last = segment;
    } else if (is_new) {
        retire(backlog, segment);
    }
    if (is_taken)
        segment->end = backlog->end += (int64_t)count;
    return is_taken;
}

static void drop_until(struct backlog *backlog, int64_t position)
{
    for (struct segment *segment; (segment = backlog->first) && segment->end <= position;) {
        backlog->first = segment->next;
        retire(backlog, segment);
    }
    if (!backlog->first)
        backlog->last = NULL;
}

void backlog_confirm(struct backlog *backlog, int64_t position)
{
    if (position > backlog->confirmed)
        backlog->confirmed = position;
    drop_until(backlog, backlog->confirmed);
}

bool backlog_reaches(const struct backlog *backlog, const struct writer *output, uint64_t position)
{
    return position >= (uint64_t)backlog->confirmed &&
           position <= (uint64_t)(backlog->end + (int64_t)output->size);
}

/* `bytes` end at `end`. */
static void append_from(struct writer *replay, const struct writer *bytes, int64_t end,
                        int64_t position)
{
    if (end <= position || bytes->size == 0)
        return;
    const size_t wanted = (size_t)(end - position);
    const size_t count = wanted < bytes->size ? wanted : bytes->size;
    write_packed(replay, bytes->data + bytes->size - count, count);
}

bool backlog_rewind(struct backlog *backlog, struct writer *output, int64_t position,
                    struct writer prefix)
{
    const int64_t start = position - (int64_t)prefix.size;
    for (const struct segment *segment = backlog->first; segment; segment = segment->next)
        append_from(&prefix, &segment->bytes, segment->end, position);
    append_from(&prefix, output, backlog->end + (int64_t)output->size, position);
    if (prefix.failed) {
        writer_free(&prefix);
        return false;
    }
    writer_free(output);
    *output = prefix;
    drop_until(backlog, INT64_MAX);
    backlog->confirmed = position;
    backlog->end = start;
    return true;
}

void backlog_shed(struct backlog *backlog)
{
    while (backlog->spares)
        free_segment(backlog, new_segment(backlog));
}

void backlog_free(struct backlog *backlog)
{
    drop_until(backlog, INT64_MAX);
    backlog_shed(backlog);
    *backlog = (struct backlog){0};
}

void backlog_write_ack(struct writer *writer, uint64_t position)
{
    write_notification(writer, "ack");
    write_array(writer, 2);
    write_array(writer, 0);
    write_uint(writer, position);
}

bool backlog_read_ack(const struct message *message, uint64_t *position)
{
    return message->kind == MESSAGE_NOTIFICATION &&
           text_equals(message->method.ptr, message->method.size, "ack") &&
           read_uint(read_item(&message->parameters, 1), position);
}
