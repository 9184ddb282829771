/* The real daemon, on a thread of this process so that libFuzzer sees its coverage. It has little
 * memory, and two devices: `cpu`, and `cpu:1`, which is planned for like a GPU and cuts even small
 * jobs into slices. */
#ifndef TESTS_FUZZ_SESSION_STAGE_H
#define TESTS_FUZZ_SESSION_STAGE_H

#include "proto/call.h"

extern const struct device_list stage_devices;

void stage_start(void);
void stage_stop(void);
const char *stage_address(void);

/* Once every session has been closed: requires all their memory and jobs to be gone. Then it renews
 * the allowance of work, beyond which jobs fail. */
void stage_clear(void);

#endif
