"""Twelve ordinary array programs, written once against the Python Array API.

A program is a function of (rng, scale) that returns its float32 NumPy inputs, a step and a
step count. A step maps the state to the next state; the first `outputs` entries are results.
Scale 1 is sized for a data-centre GPU, 1/16 for two CPU cores.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Generator = np.random.Generator
State = tuple[Any, ...]
LEAST_SCALE = 2**-10  # below it, a cluster of kmeans may have no points


@dataclass
class Program:
    state: State
    step: Callable[..., State]
    steps: int
    outputs: int = 1
    watch: Callable[..., Any] | None = None  # a number that the host reads after every step
    tolerance: float = 1e-3
    writes_in_place: bool = False  # which JAX cannot


Builder = Callable[[Generator, float], Program]
PROGRAMS: dict[str, Builder] = {}


def program(build: Builder) -> Builder:
    PROGRAMS[build.__name__] = build
    return build


def make(name: str, scale: float) -> Program:
    return PROGRAMS[name](np.random.default_rng(1), max(scale, LEAST_SCALE))


def chain(xp: Any, x: Any, y: Any) -> Any:
    """The ten elementwise calls that several benchmarks share."""
    return xp.sqrt(xp.exp(-x * x) * y + 1) * 0.5 - xp.tanh(x + y)


def uniform(rng: Generator, *shape: int, low: float = 0.0, high: float = 1.0) -> Any:
    return rng.uniform(low, high, shape).astype(np.float32)


def normal(rng: Generator, *shape: int) -> Any:
    return rng.standard_normal(shape, dtype=np.float32)


@program
def black_scholes(rng: Generator, scale: float) -> Program:
    n = int(2**25 * scale)

    def cdf(xp: Any, d: Any) -> Any:
        k = 1.0 / (1.0 + 0.2316419 * xp.abs(d))
        poly = k * (
            0.31938153
            + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))
        )
        tail = 0.3989422804 * xp.exp(-0.5 * d * d) * poly
        return xp.where(d > 0, 1.0 - tail, tail)

    def step(xp: Any, call: Any, put: Any, spot: Any, strike: Any, years: Any) -> State:
        spread = 0.3 * xp.sqrt(years)
        d1 = (xp.log(spot / strike) + 0.065 * years) / spread
        discounted = strike * xp.exp(-0.02 * years)
        call = spot * cdf(xp, d1) - discounted * cdf(xp, d1 - spread)
        return call, call - spot + discounted, spot, strike, years

    market = (
        uniform(rng, n, low=5, high=30),
        uniform(rng, n, low=1, high=100),
        uniform(rng, n, low=0.25, high=10),
    )
    return Program((normal(rng, 1), normal(rng, 1), *market), step, steps=1, outputs=2)


@program
def heat_stencil(rng: Generator, scale: float) -> Program:
    n = int(4096 * scale**0.5)

    def step(xp: Any, u: Any) -> State:
        u[1:-1, 1:-1] = 0.2 * (
            u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        )
        return (u,)

    return Program((uniform(rng, n, n),), step, steps=50, writes_in_place=True)


@program
def mandelbrot(rng: Generator, scale: float) -> Program:
    n = int(2048 * scale**0.5)
    cx, cy = np.meshgrid(
        np.linspace(-2, 0.5, n, dtype=np.float32), np.linspace(-1.2, 1.2, n, dtype=np.float32)
    )

    def step(xp: Any, count: Any, x: Any, y: Any, cx: Any, cy: Any) -> State:
        inside = x * x + y * y < 4.0
        x, y = xp.where(inside, x * x - y * y + cx, x), xp.where(inside, 2.0 * x * y + cy, y)
        return count + xp.astype(inside, count.dtype), x, y, cx, cy

    return Program((cx * 0, cx * 0, cx * 0, cx, cy), step, steps=30, tolerance=1e-2)


@program
def nbody(rng: Generator, scale: float) -> Program:
    n = int(4096 * scale**0.5)

    def step(xp: Any, position: Any, velocity: Any, mass: Any) -> State:
        offset = position[None, :, :] - position[:, None, :]
        weight = mass[None, :] * (xp.sum(offset * offset, axis=2) + 0.01) ** -1.5
        velocity = velocity + 0.001 * xp.sum(offset * weight[:, :, None], axis=1)
        return position + 0.001 * velocity, velocity, mass

    return Program(
        (normal(rng, n, 3), normal(rng, n, 3), uniform(rng, n)), step, steps=5, outputs=2
    )


@program
def kmeans(rng: Generator, scale: float) -> Program:
    n, k, d = int(2**20 * scale), 16, 16
    centres = 3 * normal(rng, k, d)
    points = centres[rng.integers(k, size=n)] + normal(rng, n, d)

    def step(xp: Any, centres: Any, points: Any, labels: Any) -> State:
        nearest = xp.argmin(xp.sum((points[:, None, :] - centres[None, :, :]) ** 2, axis=2), axis=1)
        member = xp.astype(nearest[:, None] == labels[None, :], points.dtype)
        return (member.T @ points) / xp.sum(member, axis=0)[:, None], points, labels

    return Program((centres + normal(rng, k, d), points, np.arange(k)), step, steps=5)


@program
def softmax_layernorm(rng: Generator, scale: float) -> Program:
    def step(xp: Any, y: Any, x: Any, gain: Any) -> State:
        centred = x - xp.mean(x, axis=1, keepdims=True)
        y = centred / xp.sqrt(xp.mean(centred * centred, axis=1, keepdims=True) + 1e-5) * gain
        y = xp.exp(y - xp.max(y, axis=1, keepdims=True))
        return y / xp.sum(y, axis=1, keepdims=True), x, gain

    return Program(
        (normal(rng, 1), normal(rng, int(2**15 * scale), 1024), uniform(rng, 1024)), step, steps=1
    )


@program
def conjugate_gradient(rng: Generator, scale: float) -> Program:
    """Matrix-free, on a periodic 2-D grid; the residual is read back at every step."""
    n = int(2048 * scale**0.5)
    b = normal(rng, n, n)

    def step(xp: Any, x: Any, r: Any, p: Any) -> State:
        ap = (
            4.05 * p
            - xp.roll(p, 1, axis=0)
            - xp.roll(p, -1, axis=0)
            - xp.roll(p, 1, axis=1)
            - xp.roll(p, -1, axis=1)
        )
        before = xp.sum(r * r)
        alpha = before / xp.sum(p * ap)
        r = r - alpha * ap
        return x + alpha * p, r, r + xp.sum(r * r) / before * p

    return Program((b * 0, b, b.copy()), step, steps=30, watch=lambda xp, x, r, p: xp.sum(r * r))


@program
def logistic_regression(rng: Generator, scale: float) -> Program:
    """Small arrays and many steps: per-operation overhead decides."""
    x = normal(rng, 4096, 64)

    def step(xp: Any, w: Any, momentum: Any, x: Any, y: Any) -> State:
        error = 1.0 / (1.0 + xp.exp(-(x @ w))) - y
        momentum = 0.9 * momentum + (x.T @ error) / 4096.0 + 1e-3 * w
        return w - 0.1 * momentum, momentum, x, y

    zeros = np.zeros(64, np.float32)
    return Program(
        (zeros, zeros.copy(), x, (x @ normal(rng, 64) > 0).astype(np.float32)), step, steps=300
    )


@program
def optics_loop(rng: Generator, scale: float) -> Program:
    """An adaptive-optics integrator: two matrix-vector products and one number back per frame."""
    n = int(4096 * scale**0.5)
    response = normal(rng, n, n // 2) / np.float32(n**0.5)

    def step(xp: Any, command: Any, control: Any, response: Any, turbulence: Any) -> State:
        slopes = turbulence + response @ command
        return (
            xp.clip(0.99 * command - 0.3 * (control @ slopes), -3.0, 3.0),
            control,
            response,
            turbulence,
        )

    state = np.zeros(n // 2, np.float32), response.T.copy(), response, normal(rng, n)
    return Program(state, step, steps=200, watch=lambda xp, command, *_: xp.max(xp.abs(command)))


@program
def matched_filter(rng: Generator, scale: float) -> Program:
    """Correlate a template with data in the frequency domain and normalise by its weighted norm."""
    n = int(2**22 * scale)

    def spectrum() -> Any:
        return normal(rng, n) + 1j * normal(rng, n)

    def step(xp: Any, peak: Any, template: Any, data: Any, noise: Any) -> State:
        series = xp.fft.ifft(xp.conj(template) * data / noise)
        norm = xp.sqrt(xp.real(xp.sum(xp.conj(template) * template / noise)))
        return xp.max(xp.abs(series)) / norm, template, data, noise

    return Program(
        (normal(rng, 1), spectrum(), spectrum(), uniform(rng, n, low=1, high=2)), step, steps=1
    )


@program
def pca(rng: Generator, scale: float) -> Program:
    def step(xp: Any, spectrum: Any, x: Any) -> State:
        z = (x - xp.mean(x, axis=0)) / xp.std(x, axis=0)
        return xp.linalg.eigvalsh(z.T @ z / (x.shape[0] - 1)), x

    return Program(
        (normal(rng, 1), normal(rng, int(2**20 * scale), 64) @ normal(rng, 64, 64) + 100),
        step,
        steps=1,
    )


@program
def mlp_training(rng: Generator, scale: float) -> Program:
    """Matrix products dominate: the vendor's BLAS sets the floor for everyone."""
    n = int(1024 * scale**0.5)

    def step(xp: Any, w1: Any, w2: Any, x: Any, y: Any) -> State:
        hidden = xp.tanh(x @ w1)
        error = (hidden @ w2 - y) / x.shape[0]
        back = (error @ w2.T) * (1.0 - hidden * hidden)
        return w1 - 0.1 * (x.T @ back), w2 - 0.1 * (hidden.T @ error), x, y

    weights = (normal(rng, n, n) / np.float32(n**0.5) for _ in range(2))
    return Program(
        (*weights, normal(rng, 2 * n, n), normal(rng, 2 * n, n)), step, steps=10, outputs=2
    )
