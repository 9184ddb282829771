/* The reader of .npy files. A header that it accepts means the same when it is written out again,
 * and the file loads exactly if it has all its elements. */
#include "client/src/npy_header.h"
#include "proto/dtype.h"
#include "proto/layout.h"
#include "proto/wire.h"
#include "tests/fuzz/script.h"
#include "tests/support/notation.h"

#include <stdlib.h>

/* Returns the header's length, or 0. */
static size_t read_header(const void *data, size_t size, struct npy_header *header)
{
    FILE *file = fmemopen((void *)data, size, "r");
    assert_non_null(file);
    struct error error;
    const ad_status status = npy_header_read(file, header, &error);
    const size_t length = status == AD_OK ? (size_t)ftell(file) : 0;
    fclose(file);
    if (status != AD_OK)
        fuzz_require_message(error.text);
    return length;
}

static void require_type(const struct npy_header *header, ad_dtype dtype, int ndim,
                         const int64_t *shape)
{
    assert_int_equal(dtype, header->dtype);
    assert_int_equal(ndim, header->ndim);
    for (int axis = 0; axis < ndim; axis++)
        assert_int_equal(shape[axis], header->shape[axis]);
}

static void check_rewritten(const struct npy_header *header)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    npy_header_write(file, header->dtype, header->ndim, header->shape);
    assert_int_equal(fclose(file), 0);
    struct npy_header again;
    assert_int_equal(read_header(text, size, &again), size);
    require_type(header, again.dtype, again.ndim, again.shape);
    free(text);
}

/* An upload to a remote daemon waits for no response. */
static void check_loaded(const struct npy_header *header, const char *path, bool is_whole)
{
    struct writer script = {0};
    write_packed(&script, &(uint8_t){SCRIPT_IS_REMOTE}, 1);
    write_notation(&script, SCRIPT_HELLO("1"));
    ad_session *session =
        ad_connect_with_token(script_start((const uint8_t *)script.data, script.size), "token");
    assert_non_null(session);
    ad_array *x = ad_load(session, path);
    if (is_whole) {
        assert_ok(x ? AD_OK : ad_last_status());
        require_type(header, ad_dtype_of(x), ad_ndim(x), ad_shape(x));
    } else {
        assert_null(x);
        assert_contains(ad_last_error(), "truncated");
    }
    ad_release(x);
    ad_disconnect(session);
    script_end();
    writer_free(&script);
}

static void run(const uint8_t *data, size_t size)
{
    struct npy_header header;
    const size_t length = size > 0 ? read_header(data, size, &header) : 0;
    if (length == 0)
        return;
    assert_true(dtype_valid(header.dtype) && shape_valid(header.ndim, header.shape));
    check_rewritten(&header);
    struct layout layout;
    layout_init(&layout, header.ndim, header.shape);
    const int64_t bytes = layout_size(&layout) * dtype_size(header.dtype);
    check_loaded(&header, fuzz_file(data, size), bytes <= (int64_t)(size - length));
}

static void take_file(fuzz_input *take, int version, const char *header)
{
    uint8_t file[512] = {0x93, 'N', 'U', 'M', 'P', 'Y', (uint8_t)version, 0, strlen(header)};
    const char *end = stpcpy((char *)file + (version == 1 ? 10 : 12), header);
    take(file, (size_t)(end - (char *)file) + 48);
}

static void list_seeds(fuzz_input *take)
{
    static const char *const headers[] = {
        "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }     \n",
        "{\"shape\": (3L, 0x1), \"fortran_order\": True, u'descr': '>c8'} # comment\n",
        "{'descr': 'float16', 'fortran_order': False, 'shape': ()}\n",
        "{'descr': ('\\x7c' \"b1\"), 'fortran_order': (True), 'shape': (0, +1_000, 0b11, 0o7)}\n",
        "{'descr': '''=q''', 'fortran_order': False, 'shape': (72057594037927936,)}\n",
        "{'descr': r'|O', 'fortran_order': False, 'shape': (-1,)}\n",
        "{'descr': [('x', '<i4')], 'fortran_order': None, 'shape': (1,)}\n",
        "{'descr': ('<U3', (2,)), 'shape': (1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)}\n",
    };
    static const char *const others[] = {"PK\3\4", "1.5,2\n3,4\n", "\x80\4\x95", "\x89HDF\r\n",
                                         NULL};
    for (size_t i = 0; i < FUZZ_COUNT(headers); i++)
        take_file(take, 1 + (int)(i % 3), headers[i]);
    fuzz_take_texts(take, others);
}

const struct fuzz_target fuzz_target = {.run = run, .list_seeds = list_seeds, .variants = 300};
