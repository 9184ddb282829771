/* The elementwise operations that mean one thing in C and another in NumPy, composed from ours.
 * The two operands are arrays of one type, which is not bool unless that is said. */
#ifndef ARRAYFIRE_ARITHMETIC_H
#define ARRAYFIRE_ARITHMETIC_H

#include <arrayd.h>

/* Integers truncate. If the type is a float, either operand of these two may be a number. */
ad_array *arithmetic_divide(ad_array *a, ad_array *b);
ad_array *arithmetic_power(ad_array *a, ad_array *b);

/* C's fmod and remainder; for integers, both are its %. */
ad_array *arithmetic_modulo(ad_array *a, ad_array *b);
ad_array *arithmetic_remainder(ad_array *a, ad_array *b);

/* What x is ordered by: its magnitude if it is complex, and else itself. */
ad_array *arithmetic_key(ad_array *x);

/* A NaN loses to any number. These also take bool. */
ad_array *arithmetic_lesser(ad_array *a, ad_array *b);
ad_array *arithmetic_greater(ad_array *a, ad_array *b);

/* From float32 or float64. */
ad_array *arithmetic_complex(ad_array *real, ad_array *imag);

/* Halves go away from zero. */
ad_array *arithmetic_round(ad_array *x);
ad_array *arithmetic_gamma(ad_array *x);

#endif
