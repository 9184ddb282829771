/* Text for the caller or for stdout, whole or not at all, and the same in every locale. */
#ifndef ARRAYFIRE_TEXT_H
#define ARRAYFIRE_TEXT_H

#include "client/arrayfire/interface.h"

#include <stdio.h>

typedef void text_writer(FILE *file, const void *context);

/* Both end the current call, and run the writer only if that has not failed. */
af_err text_give(char **out, text_writer *writer, const void *context);
af_err text_print(text_writer *writer, const void *context);

#endif
