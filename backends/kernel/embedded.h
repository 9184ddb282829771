/* The files of scalar/, skeleton/ and the device/ folders, which the build turns into data. */
#ifndef BACKENDS_KERNEL_EMBEDDED_H
#define BACKENDS_KERNEL_EMBEDDED_H

struct embedded_file {
    const char *name; /* without its folder */
    const char *text;
};

/* Ends with a NULL name. */
extern const struct embedded_file embedded_files[];

#endif
