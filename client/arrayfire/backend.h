/* The process's one session, its devices as ArrayFire numbers them, and the one that is active on
 * this thread. The first use connects. Failures go to the current call, and give NULL. */
#ifndef ARRAYFIRE_BACKEND_H
#define ARRAYFIRE_BACKEND_H

#include "client/arrayfire/interface.h"

#include <arrayd.h>

struct backend {
    af_backend code;
    const char *name;  /* ours, with which those of its devices start */
    const char *title; /* ArrayFire's */
};

struct device {
    const struct backend *backend;
    int ordinal; /* within the backend */
    const char *name, *description;
    _Atomic size_t arrays;      /* that the program holds there, apart from constants */
    struct value *_Atomic owed; /* released, but still to be computed; see handle.h */
};

enum { ACTIVE_DEVICE = -1 };

ad_session *backend_session(void);

/* A device of the active backend. */
struct device *backend_device(int ordinal);
const char *backend_device_name(void);
int backend_device_count(void);

#endif
