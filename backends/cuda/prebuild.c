/* prebuild FILE.c ARCHITECTURE writes the interpreting kernel's machine code as C, for prebuilt.h.
 * It compiles just as the daemon would, which is what vouches for the same bits.
 * prebuild FILE writes the options and the source instead, to tell when they have changed. */
#include "backends/cuda/compiler.h"
#include "backends/kernel/interpreter/interpreter.h"

#include <stdio.h>
#include <stdlib.h>

static void write_binary(FILE *out, int architecture, const struct kernel_binary *binary)
{
    fputs("#include \"backends/cuda/prebuilt.h\"\n\nstatic const char bytes[] =", out);
    for (size_t i = 0; i < binary->size; i++)
        fprintf(out, "%s\\x%x%s", i % 32 ? "" : "\n\"", ((const unsigned char *)binary->bytes)[i],
                i % 32 == 31 || i + 1 == binary->size ? "\"" : "");
    fprintf(out, ";\n\nconst struct prebuilt prebuilt_%d = {\"%s\", bytes, sizeof bytes - 1};\n",
            architecture, compiler_describe(architecture).text);
}

static bool write_file(const char *path, int architecture, const char *source,
                       const struct kernel_binary *binary)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    if (architecture)
        write_binary(out, architecture, binary);
    else
        fprintf(out, "%s\n%s", compiler_describe(0).text, source);
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s FILE [ARCHITECTURE]\n", argv[0]);
        return 2;
    }
    const int architecture = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    char *source = interpreter_source(DIALECT_CUDA, KERNEL_MAX_GROUP_SIZE);
    struct kernel_binary binary = {0};
    struct error error;
    int status = EXIT_FAILURE;
    if (source && architecture && compiler_compile(architecture, source, &binary, &error) != AD_OK)
        fprintf(stderr, "%s\n", error.text);
    else if (!source || !write_file(argv[1], architecture, source, &binary))
        perror(argv[1]);
    else
        status = EXIT_SUCCESS;
    free(binary.bytes);
    free(source);
    return status;
}
