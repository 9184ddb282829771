/* Fetches the elements that a printout shows. */
#include "client/src/chain.h"
#include "client/src/format.h"
#include "client/src/transfer.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_SHOWN_WHOLE = 1000, EDGE = 3 };

static ad_status out_of_memory(void)
{
    return error_set(chain_error(), AD_ERROR_MEMORY, "print: out of host memory");
}

/* A corner takes one end of each cut axis: the far one if its bit in `far` is set. */
static void place_corner(struct excerpt *excerpt, unsigned far, const char *corner, size_t count)
{
    const size_t size = ad_dtype_size(excerpt->dtype);
    for (size_t i = 0; i < count; i++) {
        size_t rest = i, place = 0, stride = 1;
        for (int axis = excerpt->ndim - 1; axis >= 0; axis--) {
            const size_t extent = excerpt->cut[axis] ? EDGE : (size_t)excerpt->shape[axis];
            place += (rest % extent + (far >> axis & 1 ? EDGE : 0)) * stride;
            rest /= extent;
            stride *= (size_t)excerpt->shape[axis];
        }
        memcpy(excerpt->elements + place * size, corner + i * size, size);
    }
}

static ad_array *corner_of(ad_array *x, const struct excerpt *excerpt, unsigned far)
{
    ad_index index[AD_MAX_DIMS];
    for (int axis = 0; axis < excerpt->ndim; axis++)
        index[axis] = !excerpt->cut[axis] ? AD_WHOLE
                      : far >> axis & 1   ? ad_range(-EDGE, AD_NONE)
                                          : ad_range(0, EDGE);
    return ad_getitem(x, excerpt->ndim, index);
}

/* `far` runs through every subset of `cuts`, of which there are `count`. */
static ad_status fetch_corners(ad_array *x, struct excerpt *excerpt, unsigned cuts, size_t count)
{
    const size_t elements = excerpt->count / count;
    const size_t bytes = elements * ad_dtype_size(excerpt->dtype);
    ad_array **views = calloc(count, sizeof(ad_array *));
    void **targets = calloc(count, sizeof(void *));
    char *corners = calloc(count, bytes);
    ad_status status = views && targets && corners ? AD_OK : out_of_memory();
    unsigned made = 0;
    for (unsigned far = cuts; status == AD_OK && made < count; far = (far - 1) & cuts, made++) {
        targets[made] = corners + made * bytes;
        views[made] = corner_of(x, excerpt, far);
        status = views[made] ? AD_OK : ad_last_status();
    }
    if (status == AD_OK)
        status = transfer_download_many(count, views, targets);
    for (unsigned i = 0, far = cuts; i < made; i++, far = (far - 1) & cuts) {
        if (status == AD_OK)
            place_corner(excerpt, far, targets[i], elements);
        ad_release(views[i]);
    }
    free(corners);
    free(targets);
    free(views);
    return status;
}

static ad_status fetch_excerpt(ad_array *x, struct excerpt *excerpt)
{
    unsigned cuts = 0;
    size_t corners = 1;
    *excerpt = (struct excerpt){.dtype = ad_dtype_of(x), .ndim = ad_ndim(x), .count = 1};
    for (int axis = 0; axis < excerpt->ndim; axis++) {
        const int64_t extent = ad_shape(x)[axis], edges = EDGE + EDGE;
        excerpt->cut[axis] = ad_size(x) > MOST_SHOWN_WHOLE && extent > edges;
        excerpt->shape[axis] = excerpt->cut[axis] ? edges : extent;
        excerpt->count *= (size_t)excerpt->shape[axis];
        cuts |= (unsigned)excerpt->cut[axis] << axis;
        corners <<= excerpt->cut[axis];
    }
    excerpt->elements = calloc(excerpt->count + 1, ad_dtype_size(excerpt->dtype));
    if (!excerpt->elements)
        return out_of_memory();
    if (!cuts)
        return transfer_download(x, &(struct host_side){.memory = excerpt->elements});
    return fetch_corners(x, excerpt, cuts, corners);
}

static ad_status render(const struct excerpt *excerpt, int precision, char **text)
{
    size_t length;
    FILE *file = open_memstream(text, &length);
    if (!file)
        return out_of_memory();
    format_excerpt(excerpt, precision, file);
    const bool written = !ferror(file);
    if (fclose(file) == 0 && written && *text)
        return AD_OK;
    free(*text);
    *text = NULL;
    return out_of_memory();
}

ad_status ad_format(ad_array *x, int precision, char **text)
{
    if (text)
        *text = NULL;
    ad_status status = array_require(x, "print");
    if (status != AD_OK)
        return chain_end(status);
    if (!text)
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE, "format: `text` is NULL"));
    if (precision < 0 || precision > FORMAT_MAX_PRECISION)
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE,
                                   "print: the precision is %d, not 0 to %d", precision,
                                   FORMAT_MAX_PRECISION));

    struct excerpt excerpt;
    status = fetch_excerpt(x, &excerpt);
    if (status == AD_OK)
        status = render(&excerpt, precision, text);
    free(excerpt.elements);
    return chain_end(status);
}

ad_status ad_print(ad_array *x, int precision)
{
    char *text;
    ad_status status = ad_format(x, precision, &text);
    if (text && puts(text) == EOF)
        status = error_set(chain_error(), AD_ERROR_FILE, "print: %s", strerror(errno));
    free(text);
    return status;
}
