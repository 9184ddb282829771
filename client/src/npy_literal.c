#include "client/src/npy_literal.h"

#include <string.h>

enum { DEEPEST = 16, NOT_A_DIGIT = 16 };

static void skip_blanks(const char **text)
{
    for (;;) {
        *text += strspn(*text, " \t\f\r\n");
        if (**text == '#')
            *text += strcspn(*text, "\r\n");
        else if (**text == '\\' && ((*text)[1] == '\n' || (*text)[1] == '\r'))
            ++*text;
        else
            return;
    }
}

bool literal_accept(const char **text, const char *word)
{
    skip_blanks(text);
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static int digit_of(char character)
{
    static const char digits[] = "0123456789abcdef";
    const char *place = strchr(digits, lower(character));
    return place ? (int)(place - digits) : NOT_A_DIGIT;
}

static void append_digit(int64_t *value, int base, char digit)
{
    if (__builtin_mul_overflow(*value, base, value) ||
        __builtin_add_overflow(*value, digit_of(digit), value))
        *value = INT64_MAX;
}

static bool read_integer(const char **text, int64_t *value)
{
    const bool is_negative = !literal_accept(text, "+") && literal_accept(text, "-");
    skip_blanks(text);
    if (digit_of(**text) >= 10)
        return false;
    const bool starts_with_zero = **text == '0';
    const int letter = starts_with_zero ? lower((*text)[1]) : 0;
    const int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    *text += base == 10 ? 0 : 2;

    const char *start = *text;
    for (*value = 0; digit_of((*text)[**text == '_']) < base; ++*text) {
        *text += **text == '_';
        append_digit(value, base, **text);
    }
    /* 010 was eight to Python 2, and is a mistake to Python 3. */
    if (*text == start || (base == 10 && starts_with_zero && *value != 0))
        return false;
    *value = is_negative ? -*value : *value;
    literal_accept(text, "L"); /* Python 2 wrote long integers so */
    return true;
}

/* Takes what follows a backslash. Only a numeric escape can spell part of a key or a type. */
static bool read_escape(const char **text, char *character)
{
    const int hexadecimal = **text == 'x' ? 2 : **text == 'u' ? 4 : **text == 'U' ? 8 : 0;
    const int base = hexadecimal ? 16 : 8, most = hexadecimal ? hexadecimal : 3;
    *text += hexadecimal != 0;
    int64_t code = 0;
    int count = 0;
    for (; count < most && digit_of(**text) < base; count++)
        append_digit(&code, base, *(*text)++);
    *character = (char)(code > 0 && code < 128 ? code : '~');
    return count > 0 && count >= hexadecimal;
}

/* NULL unless a string starts here. */
static const char *opening_quote(const char *text)
{
    text += lower(*text) == 'u' || lower(*text) == 'r';
    return *text == '\'' || *text == '"' ? text : NULL;
}

static bool append_string(const char **text, const char *quote, struct literal *literal)
{
    const bool is_raw = lower(**text) == 'r';
    const size_t width = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    for (*text = quote + width; strncmp(*text, quote, width) != 0; literal->count++) {
        char character = **text;
        if (!character)
            return false;
        ++*text;
        if (character == '\\' && (is_raw || !read_escape(text, &character)))
            return false;
        if (literal->count < sizeof literal->string - 1)
            literal->string[literal->count] = character;
    }
    *text += width;
    skip_blanks(text);
    return true;
}

static bool read_nested(const char **text, struct literal *literal, int depth);

/* After the opening parenthesis. Without a comma, parentheses only group. */
static bool read_tuple(const char **text, struct literal *tuple, int depth)
{
    tuple->kind = LITERAL_INTEGERS;
    for (bool more = true; !literal_accept(text, ")"); tuple->count++) {
        struct literal item;
        if (!more || !read_nested(text, &item, depth))
            return false;
        more = literal_accept(text, ",");
        if (!more && tuple->count == 0) {
            *tuple = item;
            return literal_accept(text, ")");
        }
        if (item.kind != LITERAL_INTEGER)
            tuple->kind = LITERAL_TUPLE;
        if (tuple->count < AD_MAX_DIMS)
            tuple->items[tuple->count] = item.integer;
    }
    return true;
}

static bool read_nested(const char **text, struct literal *literal, int depth)
{
    *literal = (struct literal){.kind = LITERAL_BOOL};
    if (literal_accept(text, "("))
        return depth < DEEPEST && read_tuple(text, literal, depth + 1);
    literal->integer = literal_accept(text, "True");
    if (literal->integer || literal_accept(text, "False"))
        return true;

    literal->kind = opening_quote(*text) ? LITERAL_STRING : LITERAL_INTEGER;
    if (literal->kind == LITERAL_INTEGER)
        return read_integer(text, &literal->integer);
    for (const char *quote; (quote = opening_quote(*text));) /* neighbours join */
        if (!append_string(text, quote, literal))
            return false;
    return true;
}

bool literal_read(const char **text, struct literal *literal)
{
    return read_nested(text, literal, 0);
}
