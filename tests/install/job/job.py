"""Prints the same figures as job.c."""

import arrayd as xp

N = 200
lower = xp.tril(xp.ones((N, N)))
product = lower @ lower.T
spectrum = xp.fft.fft(xp.arange(N, dtype=xp.float64))
for x in lower.sum(), product.sum(), xp.linalg.cholesky(product).sum(), xp.imag(spectrum).max():
    print(float(x))
