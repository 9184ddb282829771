/* Fits a large launch's kernel closely to it. Nothing here changes a result. Pure; any thread. */
#ifndef BACKENDS_KERNEL_TAILOR_H
#define BACKENDS_KERNEL_TAILOR_H

#include "backends/kernel/schedule.h"

/* Makes constants of what the schedule's numbers and the launch's strides allow, and may give a
 * thread several kept steps or a group a patch. Only a generated kernel can run the outcome. */
void schedule_tailor(const struct kernel_device *device, const struct launch *launch,
                     struct schedule *schedule);

#endif
