/* Text files as people save them: the configuration and the files of tokens. These work in place,
 * and their errors never quote the text, which may be secret. Pure; any thread. */
#ifndef PROTO_LINES_H
#define PROTO_LINES_H

#include "proto/error.h"

#include <stdbool.h>

#define LINE_BLANKS " \t"

struct lines {
    char *rest, *end;
    int number; /* of the line last given, from 1 */
};

/* `text` has room for one byte beyond `size`. */
struct lines lines_of(char *text, size_t size);

/* Gives the next line that is not blank, without its outer blanks, or NULL after the last. A line
 * ends in LF, CRLF or CR, and may start with a byte order mark. Zero bytes are an error. */
ad_status lines_next(struct lines *lines, char **line, struct error *error);

/* Puts "PATH:NUMBER: " before the error's text. Returns its status. */
ad_status lines_blame(const char *path, int number, struct error *error);

bool line_is_comment(const char *text);

/* Strips the outer blanks, a comment and one pair of quotes. Refuses what is not UTF-8 and, outside
 * quotes, characters that only look like a space or a quote, or cannot be seen. */
ad_status line_value(char *text, char **value, struct error *error);

#endif
