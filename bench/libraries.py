"""arrayd and its peers behind one interface, and how a program is run and checked on each."""

import functools
import importlib
import importlib.util
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from programs import Program, State

TITLES = {
    "arrayd": "arrayd",
    "opencl": "OpenCL",
    "numpy": "NumPy",
    "cupy": "CuPy",
    "mps": "CuPy under MPS",
    "torch": "PyTorch",
    "torch.compile": "torch.compile",
    "jax": "JAX",
    "echo": "a bare echo server",
}
EAGER, COMPILING = ["numpy", "cupy", "torch"], ["torch.compile", "jax"]
SAMPLE_ABOVE, SAMPLE_STEP = 2**16, 61  # a prime, so that the samples fall in every column


class WrongResult(Exception):
    pass


@dataclass
class Library:
    xp: Any
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]
    finish: Callable[..., object] = lambda *arrays: None  # stores them, and waits
    compile: Callable[[Any], Any] = lambda step: step


def modules(name: str) -> list[str]:
    return ["torch", "array_api_compat"] if name.startswith("torch") else [name]


def is_installed(name: str) -> bool:
    return all(importlib.util.find_spec(module) for module in modules(name))


def pytorch(on_gpu: bool, compiles: bool) -> Library:
    torch = importlib.import_module("torch")
    lib = Library(
        importlib.import_module("array_api_compat.torch"),
        lambda a: torch.tensor(a, device="cuda" if on_gpu else "cpu"),
        lambda a: a.cpu().numpy(),
    )
    if on_gpu:
        lib.finish = lambda *_: torch.cuda.synchronize()
    if compiles:
        config: Any = importlib.import_module("torch._inductor.config")
        # No helper processes start during a timing, and no tuning is kept from a busy card.
        config.compile_threads, config.autotune_local_cache = 1, False
        warnings.filterwarnings("ignore", module="torch")
        lib.compile = lambda step: torch.compile(step, dynamic=False)
    return lib


def jax_with_jit(on_gpu: bool) -> Library:
    jax = importlib.import_module("jax")
    jax.config.update("jax_platforms", "cuda" if on_gpu else "cpu")
    jax.config.update("jax_default_matmul_precision", "highest")
    warnings.filterwarnings("ignore", "Some donated buffers")

    @functools.cache
    def jit(step: Any) -> Any:
        # Donation spares it a copy of the inputs that a step passes on unchanged.
        return jax.jit(step, static_argnums=0, donate_argnums=range(1, step.__code__.co_argcount))

    return Library(
        jax.numpy, jax.numpy.array, np.array, lambda *arrays: jax.block_until_ready(arrays), jit
    )


@functools.cache
def library(name: str, device: str | None = None) -> Library:
    """`device` is arrayd's name for it. PyTorch and JAX use the GPU if it is a CUDA device."""
    on_gpu = (device or "").startswith("cuda")
    if name == "numpy":
        return Library(np, np.array, np.array)
    if name.startswith("torch"):
        return pytorch(on_gpu, name == "torch.compile")
    if name == "jax":
        return jax_with_jit(on_gpu)
    module = importlib.import_module(name)
    if name == "arrayd":
        return Library(module, lambda a: module.asarray(a, device=device), np.asarray, module.eval)
    wait = module.cuda.runtime.deviceSynchronize
    return Library(module, module.asarray, module.asnumpy, lambda *_: wait())


def can_run(name: str, job: Program) -> bool:
    return not (name == "jax" and job.writes_in_place)


def place(lib: Library, inputs: Sequence[Any]) -> State:
    arrays = tuple(lib.put(a) for a in inputs)
    lib.finish(*arrays)
    return arrays


def run(lib: Library, job: Program, step: Any, inputs: Sequence[Any]) -> tuple[float, State]:
    """The seconds for every step and the storing of every result, with the inputs in place."""
    state = place(lib, inputs)
    start = time.perf_counter()
    for _ in range(job.steps):
        state = step(lib.xp, *state)
        if job.watch:
            float(job.watch(lib.xp, *state))
    lib.finish(*state[: job.outputs])
    return time.perf_counter() - start, state[: job.outputs]


def answer(lib: Library, job: Program) -> list[Any]:
    return [lib.get(a) for a in run(lib, job, lib.compile(job.step), job.state)[1]]


def sample(lib: Library, arrays: Sequence[Any]) -> list[Any]:
    """Small arrays whole, and regular samples of large ones, on the host."""
    flat = (lib.xp.reshape(a, (-1,)) for a in arrays)
    return [lib.get(a[::SAMPLE_STEP] if a.shape[0] > SAMPLE_ABOVE else a) for a in flat]


def check(got: Sequence[Any], expected: Sequence[Any], tolerance: float) -> None:
    """Raises WrongResult unless each array is within the tolerance, relative and by norm."""
    for g, e in zip(got, expected, strict=True):
        if g.shape != e.shape:
            raise WrongResult(f"a shape is {g.shape}, not {e.shape}")
        # Not linalg.norm: the threads of NumPy's BLAS would spin on into the next timing.
        error, size = (float(np.sqrt(np.sum(np.abs(a) ** 2))) for a in (g - e, e))
        if not error <= tolerance * size:
            raise WrongResult(f"off by {error:.3g} in a norm of {size:.3g}")


def check_in_float64(lib: Library, job: Program) -> None:
    wide = [
        a.astype(np.result_type(a, np.float64)) if a.dtype.kind in "fc" else a for a in job.state
    ]
    check(answer(lib, job), run(library("numpy"), job, job.step, wide)[1], job.tolerance)
