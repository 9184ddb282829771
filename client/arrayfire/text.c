#include "client/arrayfire/text.h"

#include "client/arrayfire/call.h"

#include <locale.h>
#include <stdlib.h>

static char *compose(text_writer *writer, const void *context)
{
    char *text = NULL;
    size_t length;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    FILE *file = open_memstream(&text, &length);
    if (call_require_memory(plain) && call_require_memory(file)) {
        const locale_t callers = uselocale(plain);
        writer(file, context);
        uselocale(callers);
        call_require_memory(ferror(file) ? NULL : file);
    }
    if (file)
        call_require_memory(fclose(file) == 0 ? text : NULL);
    if (plain)
        freelocale(plain);
    if (call_ok())
        return text;
    free(text);
    return NULL;
}

af_err text_give(char **out, text_writer *writer, const void *context)
{
    char *text = call_require_output(out) ? compose(writer, context) : NULL;
    if (text)
        *out = text;
    return call_end();
}

af_err text_print(text_writer *writer, const void *context)
{
    char *text = compose(writer, context);
    if (text)
        call_require(fputs(text, stdout) >= 0 && fflush(stdout) == 0, AF_ERR_RUNTIME,
                     "cannot write to stdout");
    free(text);
    return call_end();
}
