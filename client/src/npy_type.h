/* NumPy's spellings of element types. Pure; any thread. */
#ifndef CLIENT_NPY_TYPE_H
#define CLIENT_NPY_TYPE_H

#include "proto/error.h"
#include "proto/text.h"

/* Takes "<f8", "d", "float64", "double" and the like. An error says what the file holds instead. */
ad_status npy_type_parse(const char *text, ad_dtype *dtype, bool *big_endian, struct error *error);

/* The refusal of a structured type. */
ad_status npy_type_structured(struct error *error);

/* As NumPy writes it, for little-endian elements. */
struct phrase npy_type_spell(ad_dtype dtype);

#endif
