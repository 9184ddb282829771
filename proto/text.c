#include "proto/text.h"

#include <inttypes.h>
#include <stdio.h>

struct phrase text_bytes(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct phrase phrase;
    if (bytes < 1024) {
        snprintf(phrase.text, sizeof phrase.text, "%" PRIu64 " B", bytes);
        return phrase;
    }
    double amount = (double)bytes / 1024;
    int unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    snprintf(phrase.text, sizeof phrase.text, "%.1f %s", amount, units[unit]);
    return phrase;
}

struct phrase text_tuple(int count, const int64_t *values)
{
    enum { LONGEST_ITEM = sizeof ", -9223372036854775808, ...)" };
    struct phrase phrase = {"("};
    size_t used = 1;
    int shown = 0;
    for (; shown < count && used + LONGEST_ITEM < sizeof phrase.text; shown++)
        used += (size_t)snprintf(phrase.text + used, sizeof phrase.text - used, "%s%" PRId64,
                                 shown ? ", " : "", values[shown]);
    const char *end = shown < count ? ", ...)" : count == 1 ? ",)" : ")";
    snprintf(phrase.text + used, sizeof phrase.text - used, "%s", end);
    return phrase;
}

struct phrase text_escape(const char *bytes, size_t length)
{
    enum { LONGEST_ITEM = sizeof "\\xff..." };
    struct phrase phrase;
    size_t used = 0, shown = 0;
    for (; shown < length && used + LONGEST_ITEM < sizeof phrase.text; shown++) {
        const unsigned char byte = (unsigned char)bytes[shown];
        if (byte >= ' ' && byte <= '~' && byte != '\\')
            phrase.text[used++] = (char)byte;
        else
            used +=
                (size_t)snprintf(phrase.text + used, sizeof phrase.text - used, "\\x%02x", byte);
    }
    snprintf(phrase.text + used, sizeof phrase.text - used, "%s", shown < length ? "..." : "");
    return phrase;
}

struct phrase text_path(const char *path)
{
    struct phrase phrase;
    const size_t length = strlen(path);
    const bool is_cut = length >= sizeof phrase.text;
    if (is_cut)
        path += length - (sizeof phrase.text - sizeof "...");
    while (is_cut && (*path & 0xc0) == 0x80) /* within a character */
        path++;
    snprintf(phrase.text, sizeof phrase.text, "%s%s", is_cut ? "..." : "", path);
    return phrase;
}

uint32_t text_next_character(const uint8_t **text, const uint8_t *end)
{
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t first = *(*text)++;
    if (first < 0x80)
        return first;
    const int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
    if (first < 0xc0 || first >= 0xf8 || end - *text < more)
        return REPLACEMENT_CHARACTER;

    uint32_t code = first & (0x3fU >> more);
    for (int i = 0; i < more; i++) {
        if (((*text)[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code = code << 6 | ((*text)[i] & 0x3fU);
    }
    *text += more;
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < lowest[more] || code > 0x10ffff || is_surrogate ? REPLACEMENT_CHARACTER : code;
}
