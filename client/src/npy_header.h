/* The header of NumPy's .npy format. Any thread. */
#ifndef CLIENT_NPY_HEADER_H
#define CLIENT_NPY_HEADER_H

#include "proto/error.h"

#include <stdbool.h>
#include <stdio.h>

struct npy_header {
    ad_dtype dtype;
    bool big_endian, fortran_order;
    int ndim;
    int64_t shape[AD_MAX_DIMS];
};

/* Leaves the file at its first element, and gives a valid shape, whose bytes fit an int64_t. An
 * error says what the file seems to be instead. It never seeks, so a pipe or fmemopen will do. */
ad_status npy_header_read(FILE *file, struct npy_header *header, struct error *error);

/* For row-major, little-endian elements. A failure shows in ferror. */
void npy_header_write(FILE *file, ad_dtype dtype, int ndim, const int64_t *shape);

#endif
