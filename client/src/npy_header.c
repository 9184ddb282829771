#include "client/src/npy_header.h"

#include "client/src/npy_literal.h"
#include "client/src/npy_type.h"
#include "proto/layout.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, ALIGNMENT = 64, LONGEST_HEADER = 1 << 20 };

enum { KEY_DESCR, KEY_ORDER, KEY_SHAPE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"descr", "fortran_order", "shape"};

static ad_status malformed(const char *problem, const char *place, struct error *error)
{
    enum { SHOWN_BYTES = 24 };
    size_t length = strnlen(place, SHOWN_BYTES);
    while (length > 0 && strchr(" \n", place[length - 1]))
        length--;
    return error_set(error, AD_ERROR_FILE,
                     "its .npy header is malformed: %s%s; write it again with numpy.save", problem,
                     text_escape(place, length).text);
}

static ad_status bad_syntax(const char *place, struct error *error)
{
    return place[strspn(place, " \n")] ? malformed("it cannot be read from ", place, error)
                                       : malformed("it ends too soon", "", error);
}

/* As in Python, a repeated key's last value counts. */
static ad_status parse_entry(const char **text, struct literal *values, struct error *error)
{
    const char *start = *text;
    struct literal key;
    if (!literal_read(text, &key) || key.kind != LITERAL_STRING || !literal_accept(text, ":"))
        return bad_syntax(start, error);
    int i = 0;
    while (i < KEY_COUNT && strcmp(key.string, keys[i]) != 0)
        i++;
    if (i == KEY_COUNT)
        return malformed("it has the unknown key ", key.string, error);
    if (i == KEY_DESCR && literal_accept(text, "["))
        return npy_type_structured(error);
    return literal_read(text, &values[i]) ? AD_OK : bad_syntax(start, error);
}

static ad_status parse_dictionary(const char *text, struct literal *values, struct error *error)
{
    int parentheses = 0;
    while (literal_accept(&text, "("))
        parentheses++;
    if (!literal_accept(&text, "{"))
        return bad_syntax(text, error);
    for (bool more = true; !literal_accept(&text, "}"); more = literal_accept(&text, ",")) {
        const ad_status status = more ? parse_entry(&text, values, error) : bad_syntax(text, error);
        if (status != AD_OK)
            return status;
    }
    while (parentheses > 0 && literal_accept(&text, ")"))
        parentheses--;
    literal_accept(&text, "");
    return *text || parentheses ? bad_syntax(text, error) : AD_OK;
}

static ad_status take_shape(const struct literal *shape, struct npy_header *header,
                            struct error *error)
{
    if (shape->kind != LITERAL_INTEGERS)
        return malformed("shape is not a tuple of integers", "", error);
    if (shape->count > AD_MAX_DIMS)
        return error_set(error, AD_ERROR_FILE,
                         "it has %zu dimensions, and an array at most %d dimensions; reshape it",
                         shape->count, AD_MAX_DIMS);
    header->ndim = (int)shape->count;
    for (int axis = 0; axis < header->ndim; axis++) {
        header->shape[axis] = shape->items[axis];
        if (header->shape[axis] < 0)
            return malformed("shape has a negative extent", "", error);
        if (header->shape[axis] == INT64_MAX)
            return malformed("shape has an extent that is too large for 64 bits", "", error);
    }
    if (!shape_valid(header->ndim, header->shape))
        return error_set(error, AD_ERROR_FILE, "its shape %s is too large for an array",
                         text_tuple(header->ndim, header->shape).text);
    return AD_OK;
}

static ad_status parse(const char *text, size_t length, struct npy_header *header,
                       struct error *error)
{
    /* The "\n" that followed would pass for the first byte of data, and shift all the rest. */
    if (length > 0 && text[length - 1] == '\r')
        return error_set(error, AD_ERROR_FILE,
                         "its line ends were converted as if it were text; copy it as binary");
    if (strlen(text) != length)
        return malformed("it holds zero bytes", "", error);
    struct literal values[KEY_COUNT] = {0};
    ad_status status = parse_dictionary(text, values, error);
    if (status != AD_OK)
        return status;
    for (int i = 0; i < KEY_COUNT; i++)
        if (values[i].kind == LITERAL_NONE)
            return malformed("it lacks the key ", keys[i], error);

    const struct literal *type = &values[KEY_DESCR];
    if (type->kind == LITERAL_TUPLE)
        return npy_type_structured(error);
    if (type->kind != LITERAL_STRING || type->count >= sizeof type->string)
        return malformed("descr is not the name of a type", "", error);
    if (values[KEY_ORDER].kind != LITERAL_BOOL)
        return malformed("fortran_order is neither True nor False", "", error);
    header->fortran_order = values[KEY_ORDER].integer;
    status = npy_type_parse(type->string, &header->dtype, &header->big_endian, error);
    return status == AD_OK ? take_shape(&values[KEY_SHAPE], header, error) : status;
}

static const char *guess_format(const char *start, size_t count)
{
#define ARCHIVE "it is a .npz or zip archive; unzip it and load one of its .npy files"
#define COMPRESSED(tool) "it is compressed with " tool "; decompress it first"
#define OTHER(name) "it is " name ", not a .npy file; convert it with numpy.save"
#define TEXT \
    "it is text, such as CSV, not a .npy file; convert it with numpy.loadtxt and numpy.save"
#define RECODED "it was recoded as if it were text, which damaged it; copy it as binary"
    static const char *const signatures[][2] = {
        {"PK\3\4", ARCHIVE},
        {"PK\5\6", ARCHIVE},
        {"\x1f\x8b", COMPRESSED("gzip")},
        {"BZh9", COMPRESSED("bzip2")},
        {"\3757zXZ", COMPRESSED("xz")},
        {"\x28\xb5\x2f\xfd", COMPRESSED("zstd")},
        {"\x80", OTHER("a Python pickle")},
        {"\x89HDF", OTHER("an HDF5 file")},
        {"MATLAB ", OTHER("a MATLAB file")},
        {"PAR1", OTHER("a Parquet file")},
        {"version https://git-lfs", "it is a Git LFS pointer; get the data with `git lfs pull`"},
        {"\xc2" MAGIC, RECODED},
        {"\xef\xbf\xbdNUMPY", RECODED},
        {"\xff\xfe", TEXT},
        {"\xfe\xff", TEXT},
    };
    if (count == 0)
        return "it is empty";
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (strncmp(start, signatures[i][0], strlen(signatures[i][0])) == 0)
            return signatures[i][1];
    for (size_t i = 0; i < count; i++)
        if ((unsigned char)start[i] < '\t' || (start[i] > '\r' && start[i] < ' '))
            return "it is not a .npy file: it lacks the header that numpy.save writes";
    return TEXT;
}

static ad_status read_exactly(FILE *file, void *bytes, size_t count, struct error *error)
{
    if (fread(bytes, 1, count, file) == count)
        return AD_OK;
    return error_set(error, AD_ERROR_FILE, "%s",
                     ferror(file) ? strerror(errno) : "it is truncated within its header");
}

static ad_status read_length(FILE *file, uint32_t *length, struct error *error)
{
    char start[64] = "";
    size_t count = fread(start, 1, MAGIC_BYTES, file);
    if (ferror(file) || count == 0 || memcmp(start, MAGIC, count) != 0) {
        count += fread(start + count, 1, sizeof start - 1 - count, file);
        return error_set(error, AD_ERROR_FILE, "%s",
                         ferror(file) ? strerror(errno) : guess_format(start, count));
    }
    unsigned char version[2];
    const ad_status status = read_exactly(file, version, sizeof version, error);
    if (status != AD_OK)
        return status;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return error_set(error, AD_ERROR_FILE, "its format version is %d.%d, not 1.0, 2.0 or 3.0",
                         version[0], version[1]);
    return read_exactly(file, length, version[0] == 1 ? 2 : 4, error);
}

ad_status npy_header_read(FILE *file, struct npy_header *header, struct error *error)
{
    uint32_t length = 0;
    ad_status status = read_length(file, &length, error);
    if (status != AD_OK)
        return status;
    if (length > LONGEST_HEADER)
        return malformed("it claims a length of ", text_bytes(length).text, error);

    char *text = calloc(length + 1, 1);
    if (!text)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    status = read_exactly(file, text, length, error);
    if (status == AD_OK)
        status = parse(text, length, header, error);
    free(text);
    return status;
}

void npy_header_write(FILE *file, ad_dtype dtype, int ndim, const int64_t *shape)
{
    char text[128 + AD_MAX_DIMS * sizeof "9223372036854775807, "];
    int used = sprintf(text, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                       npy_type_spell(dtype).text);
    for (int axis = 0; axis < ndim; axis++)
        used += sprintf(text + used, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    used += sprintf(text + used, "%s), }", ndim == 1 ? "," : "");

    enum { PREFIX_BYTES = MAGIC_BYTES + 4 };
    const int length = ((PREFIX_BYTES + used) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_BYTES;
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1, text);
}
