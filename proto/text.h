/* Short pieces of text for messages, returned by value: `text_bytes(n).text`. Pure; any thread. */
#ifndef PROTO_TEXT_H
#define PROTO_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct phrase {
    char text[160];
};

/* "2.0 GiB", "17 B". */
struct phrase text_bytes(uint64_t bytes);

/* "(3, 4)", "(5,)", "()". */
struct phrase text_tuple(int count, const int64_t *values);

/* Untrusted bytes as printable ASCII, with \xNN for the rest and "..." where it is cut. */
struct phrase text_escape(const char *bytes, size_t length);

/* A path, or "..." and its end if it is so long that it would crowd out the rest of a message. */
struct phrase text_path(const char *path);

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Decodes one character of UTF-8 and steps past it, or past one bad byte. */
uint32_t text_next_character(const uint8_t **text, const uint8_t *end);

/* Compares unterminated bytes with a string. */
static inline bool text_equals(const char *bytes, size_t length, const char *string)
{
    return strlen(string) == length && memcmp(bytes, string, length) == 0;
}

#endif
