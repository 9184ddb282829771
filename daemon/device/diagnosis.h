/* Tells the failure of one call from the loss of the device. With the worker's lock. */
#ifndef DAEMON_DEVICE_DIAGNOSIS_H
#define DAEMON_DEVICE_DIAGNOSIS_H

#include "daemon/device/worker.h"

/* Logs a backend's error, and gives what the jobs concerned fail with: that error, or the worker's
 * `loss`. The caller releases it. This may let go of the lock. */
struct failure *diagnose(struct executor *executor, struct error *error);

#endif
