/* Which of its sets of kernels OpenBLAS uses. */
#ifndef CPU_BLAS_CORE_H
#define CPU_BLAS_CORE_H

/* OpenBLAS takes its SSE3 kernels for a processor newer than itself. If it has done so although
 * there is AVX2, and OPENBLAS_CORETYPE is not set, this makes it take the widest that will run.
 * Call it before anything uses the library. */
void blas_core_correct(void);

const char *blas_core_name(void);

#endif
