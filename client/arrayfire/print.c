/* Arrays as text, laid out as ArrayFire does it. */
#include "client/arrayfire/handle.h"
#include "client/arrayfire/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_PRECISION = 4, MOST_PRECISION = 100, COLUMN_MARGIN = 6 };

struct listing {
    const char *title;
    ad_array *array;
    int precision;
    bool transposes; /* so that a line is a row */
};

struct elements {
    ad_dtype dtype;
    void *data;
    struct dims dims;
    int precision;
};

static double real_at(const struct elements *elements, int64_t i)
{
    return elements->dtype == AD_FLOAT32 || elements->dtype == AD_COMPLEX64
               ? ((const float *)elements->data)[i]
               : ((const double *)elements->data)[i];
}

static void write_element(FILE *file, const struct elements *elements, int64_t i)
{
    char text[1024]; /* two doubles, each with 309 digits before the point */
    const int digits = elements->precision;
    if (elements->dtype == AD_INT64)
        snprintf(text, sizeof text, "%" PRId64, ((const int64_t *)elements->data)[i]);
    else if (elements->dtype == AD_UINT64)
        snprintf(text, sizeof text, "%" PRIu64, ((const uint64_t *)elements->data)[i]);
    else if (type_kind(elements->dtype) == AD_KIND_FLOAT)
        snprintf(text, sizeof text, "%.*f", digits, real_at(elements, i));
    else
        snprintf(text, sizeof text, "(%.*f,%.*f)", digits, real_at(elements, 2 * i), digits,
                 real_at(elements, 2 * i + 1));
    fprintf(file, "%*s ", digits + COLUMN_MARGIN, text);
}

/* A line ends wherever a dimension does. */
static void write_elements(FILE *file, const struct elements *elements)
{
    const unsigned count = dims_count(elements->dims);
    const int64_t size = dims_elements(elements->dims);
    for (int64_t i = 0; i < size; i++) {
        write_element(file, elements, i);
        int64_t block = 1;
        for (unsigned dim = 0; dim < count; dim++) {
            block *= elements->dims.shape[AXIS_OF_DIM0 - dim];
            if ((i + 1) % block == 0)
                fputc('\n', file);
        }
    }
}

static void write_listing(FILE *file, const void *context)
{
    const struct listing *listing = context;
    ad_array *x = listing->array;
    fprintf(file, "%s\n%s\n", listing->title, dims_text(dims_of(x)).text);
    if (ad_size(x) == 0) {
        fputs("<empty>\n", file);
        return;
    }
    x = type_cast(x, type_common(ad_dtype_of(x), type_is(x, AD_KIND_BITS) ? AD_INT64 : AD_FLOAT32));
    if (listing->transposes)
        x = ad_matrix_transpose(x);
    if (!call_check_array(x))
        return;
    const struct elements elements = {ad_dtype_of(x), malloc(ad_nbytes(x)), dims_of(x),
                                      listing->precision};
    if (call_require_memory(elements.data) &&
        call_check(ad_download(x, elements.data, ad_nbytes(x))))
        write_elements(file, &elements);
    free(elements.data);
}

static struct listing listing_of(const char *title, af_array in, int precision, bool transposes)
{
    call_require_pointer(title, "the title");
    call_require(precision >= 0 && precision <= MOST_PRECISION, AF_ERR_ARG,
                 "the precision %d is not from 0 to %d", precision, MOST_PRECISION);
    return (struct listing){title, handle_array(in), precision, transposes};
}

AF_API af_err af_print_array(af_array in)
{
    call_begin(__func__);
    const struct listing listing = listing_of("No Name Array", in, DEFAULT_PRECISION, true);
    return text_print(write_listing, &listing);
}

AF_API af_err af_print_array_gen(const char *title, af_array in, int precision)
{
    call_begin(__func__);
    const struct listing listing = listing_of(title, in, precision, true);
    return text_print(write_listing, &listing);
}

AF_API af_err af_array_to_string(char **out, const char *title, af_array in, int precision,
                                 bool transposes)
{
    call_begin(__func__);
    const struct listing listing = listing_of(title, in, precision, transposes);
    return text_give(out, write_listing, &listing);
}
