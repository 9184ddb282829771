/* Loads and saves .npy files a chunk at a time, so that they need not fit the host's memory. */
#include "client/src/chain.h"
#include "client/src/npy_header.h"
#include "client/src/replacement.h"
#include "client/src/transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

struct npy_source {
    FILE *file;
    struct npy_header header;
};

static void name_file(const char *verb, const char *path)
{
    const struct error cause = *chain_error();
    error_format(chain_error(), cause.status, "cannot %s %s: %s", verb, text_path(path).text,
                 cause.text);
}

/* A forked child that exits would flush or rewind a buffered stream under its parent. */
static void unbuffer(FILE *file)
{
    setvbuf(file, NULL, _IONBF, 0);
}

static void swap_bytes(char *bytes, size_t count, size_t width)
{
    for (char *item = bytes; item < bytes + count; item += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            const char byte = item[low];
            item[low] = item[high];
            item[high] = byte;
        }
    }
}

static ad_status read_chunk(void *context, char *chunk, size_t bytes, struct error *error)
{
    const struct npy_source *source = context;
    if (fread(chunk, 1, bytes, source->file) != bytes)
        return error_set(error, AD_ERROR_FILE, "%s",
                         ferror(source->file) ? strerror(errno)
                                              : "it is truncated within its data");
    if (source->header.big_endian)
        swap_bytes(chunk, bytes, ad_dtype_size(dtype_part(source->header.dtype)));
    return AD_OK;
}

/* Spares the daemon a reservation that a short file could never fill. */
static ad_status check_length(const struct npy_source *source, int64_t elements)
{
    const struct npy_header *header = &source->header;
    _Static_assert(LAYOUT_MAX_ELEMENTS <= INT64_MAX / 16, "the bytes of a valid shape fit");
    const int64_t needed = elements * dtype_size(header->dtype);
    struct stat facts;
    if (fstat(fileno(source->file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return AD_OK;
    const int64_t present = facts.st_size - ftello(source->file);
    if (present >= needed)
        return AD_OK;
    return error_set(chain_error(), AD_ERROR_FILE,
                     "it is truncated: shape %s of %s needs %" PRId64 " bytes, and it has %" PRId64,
                     text_tuple(header->ndim, header->shape).text, dtype_name(header->dtype),
                     needed, present);
}

static ad_array *load(ad_session *session, FILE *file)
{
    struct npy_source source = {.file = file};
    const struct npy_header *header = &source.header;
    unbuffer(file);
    if (npy_header_read(file, &source.header, chain_error()) != AD_OK)
        return NULL;

    /* Column-major data is the transpose of a row-major array with the shape reversed. */
    int64_t axes[AD_MAX_DIMS], shape[AD_MAX_DIMS];
    for (int axis = 0; axis < header->ndim; axis++) {
        axes[axis] = header->fortran_order ? header->ndim - 1 - axis : axis;
        shape[axis] = header->shape[axes[axis]];
    }
    struct call call = call_of(OP_asarray);
    call.dtype = header->dtype;
    call.lists[0].count = header->ndim;
    call.lists[0].items = shape;
    if (check_length(&source, call_elements(&call)) != AD_OK)
        return NULL;

    const struct host_side host = {.stream = read_chunk, .context = &source};
    ad_array *stored = transfer_upload(session, &call, &host);
    if (!stored || !header->fortran_order)
        return stored;
    ad_array *view = ad_permute_dims(stored, header->ndim, axes);
    ad_release(stored);
    return view;
}

ad_array *ad_load(ad_session *session, const char *path)
{
    if (!session) {
        chain_null("load");
        return chain_open();
    }
    if (!path) {
        error_format(chain_error(), AD_ERROR_VALUE, "load: the path is NULL");
        return chain_open();
    }

    ad_array *array = NULL;
    FILE *file = fopen(path, "rbe");
    if (file) {
        array = load(session, file);
        fclose(file);
    } else {
        error_format(chain_error(), AD_ERROR_FILE, "%s", strerror(errno));
    }
    if (array)
        return array;
    name_file("load", path);
    return chain_open();
}

static ad_status write_chunk(void *context, char *chunk, size_t bytes, struct error *error)
{
    if (fwrite(chunk, 1, bytes, context) == bytes)
        return AD_OK;
    return error_set(error, AD_ERROR_FILE, "%s", strerror(errno));
}

ad_status ad_save(ad_array *x, const char *path)
{
    ad_status status = array_require(x, "save");
    if (status != AD_OK)
        return chain_end(status);
    if (!path)
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE, "save: the path is NULL"));

    struct replacement output;
    status = replacement_open(&output, path, chain_error());
    if (status == AD_OK) {
        unbuffer(output.file);
        npy_header_write(output.file, ad_dtype_of(x), ad_ndim(x), ad_shape(x));
        const struct host_side host = {.stream = write_chunk, .context = output.file};
        status = replacement_close(&output, transfer_download(x, &host), chain_error());
    }
    if (status != AD_OK)
        name_file("save", path);
    return chain_end(status);
}
