/* Matrices as linear algebra has them, with two axes and the rows first, and the forms in which
 * LAPACK leaves its factorisations. Failures go to the current call. */
#ifndef ARRAYFIRE_LAPACK_H
#define ARRAYFIRE_LAPACK_H

#include "client/arrayfire/interface.h"

#include <arrayd.h>

/* Of floats or complex numbers. ad_matrix_transpose leads back. */
ad_array *lapack_matrices(af_array in); /* with two more axes in front */
ad_array *lapack_matrix(af_array in);

/* One matrix with `lower` (m, k) below its diagonal, and `upper` (k, n) in the rest. */
ad_array *lapack_pack(ad_array *lower, ad_array *upper);

/* Between a permutation of the rows, and the `count` int32 interchanges that make it, in which
 * rows count from 1. Both wait. */
ad_array *lapack_interchanges(ad_array *permutation, int64_t count);
ad_array *lapack_permutation(ad_array *interchanges);

/* The Householder reflectors whose product starts with the columns q (m, k): returns their
 * vectors, below the diagonal of a matrix like q, and gives their k scales. Waits. */
ad_array *lapack_reflectors(ad_array *q, ad_array **scales);

#endif
