/* Matrix products through OpenBLAS. */
#ifndef CPU_GEMM_H
#define CPU_GEMM_H

#include "backends/backend.h"
#include "backends/cpu/crew.h"

/* Makes OpenBLAS single-threaded throughout the process; call it before any product. The crew
 * shares out products instead, because OpenBLAS's own threads spin for tens of milliseconds after
 * each call, on the cores that the next program needs. */
void gemm_prepare(void);

/* Returns when the product is done. On the crew's thread. */
void gemm_run(struct crew *crew, const struct gemm *gemm);

#endif
