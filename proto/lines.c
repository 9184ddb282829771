#include "proto/lines.h"

#include "proto/text.h"

#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static char *trim(char *start, char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    *end = '\0';
    return start;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

struct lines lines_of(char *text, size_t size)
{
    text[size] = '\0';
    return (struct lines){.rest = text, .end = text + size};
}

ad_status lines_next(struct lines *lines, char **line, struct error *error)
{
    for (*line = NULL; lines->rest < lines->end;) {
        lines->number++;
        char *start = lines->rest, *end = start + strcspn(start, "\r\n");
        if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
            return error_set(error, AD_ERROR_VALUE, "this is UTF-16; save the file as UTF-8");
        if (!*end && end < lines->end)
            return error_set(error, AD_ERROR_VALUE,
                             "this line holds zero bytes; save the file as UTF-8 text");
        lines->rest = starts_with(end, "\r\n") ? end + 2 : end + 1;
        /* Files that were joined have one in the middle. */
        while (starts_with(start, BYTE_ORDER_MARK))
            start += strlen(BYTE_ORDER_MARK);
        start = trim(start, end);
        if (*start) {
            *line = start;
            break;
        }
    }
    return AD_OK;
}

ad_status lines_blame(const char *path, int number, struct error *error)
{
    char place[sizeof(struct phrase) + sizeof ":2147483647"];
    snprintf(place, sizeof place, "%s:%d", text_path(path).text, number);
    return error_prefix(error, place);
}

bool line_is_comment(const char *text)
{
    return *text == '#' || *text == ';';
}

/* NULL for an ordinary character. */
static const char *describe_impostor(uint32_t code)
{
    static const char quote[] = "a typographic quote", space[] = "an unusual space",
                      unseen[] = "an invisible character";
    static const struct {
        uint32_t first, last;
        const char *description;
    } ranges[] = {
        {0x00, 0x08, unseen},    {0x0a, 0x1f, unseen},     {0x7f, 0x9f, unseen},
        {0xa0, 0xa0, space},     {0xab, 0xab, quote},      {0xad, 0xad, unseen},
        {0xbb, 0xbb, quote},     {0x2000, 0x200a, space},  {0x200b, 0x200f, unseen},
        {0x2018, 0x201f, quote}, {0x2028, 0x202e, unseen}, {0x202f, 0x202f, space},
        {0x2039, 0x203a, quote}, {0x205f, 0x205f, space},  {0x2060, 0x206f, unseen},
        {0x3000, 0x3000, space}, {0xfeff, 0xfeff, unseen},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].description;
    return NULL;
}

static ad_status check_characters(const char *value, bool is_quoted, struct error *error)
{
    const uint8_t *next = (const uint8_t *)value, *end = next + strlen(value);
    while (next < end) {
        const uint32_t code = text_next_character(&next, end);
        if (code == REPLACEMENT_CHARACTER)
            return error_set(error, AD_ERROR_VALUE,
                             "this line is not UTF-8; retype it, and save the file as UTF-8");
        const char *impostor = is_quoted ? NULL : describe_impostor(code);
        if (impostor)
            return error_set(error, AD_ERROR_VALUE,
                             "this line has %s (U+%04X); retype it with plain spaces and quotes",
                             impostor, (unsigned)code);
    }
    return AD_OK;
}

ad_status line_value(char *text, char **value, struct error *error)
{
    text += strspn(text, LINE_BLANKS);
    const bool is_quoted = *text == '"' || *text == '\'';
    if (is_quoted) {
        char *closing = strchr(text + 1, *text);
        const char *after = closing ? closing + 1 + strspn(closing + 1, LINE_BLANKS) : NULL;
        if (!after || (*after && !line_is_comment(after))) {
            const ad_status status = check_characters(text, false, error);
            return status != AD_OK
                       ? status
                       : error_set(error, AD_ERROR_VALUE, "quotes must enclose the whole value");
        }
        *closing = '\0';
        *value = text + 1;
    } else {
        char *end = text;
        while (*end && !(line_is_comment(end) && (end == text || is_blank(end[-1]))))
            end++;
        *value = trim(text, end);
    }
    return check_characters(*value, is_quoted, error);
}
