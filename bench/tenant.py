"""One process on a shared device: tenant.py LIBRARY WARM_UP_SECONDS.

For each line `ROLE ELEMENTS` of its input it prints `ready` once warm, loops for as many seconds
as the next line says or until SIGINT, and prints the times of its steps as JSON.
"""

import json
import signal
import sys
import time
from collections.abc import Callable

import numpy as np
from libraries import Library, WrongResult, library
from programs import State, chain
from setting import warm_up

Step = Callable[[], object]
WRONG_STATUS = 3


def ramps(lib: Library, elements: int) -> State:
    x, y = (lib.xp.linspace(low, low + 1, elements, dtype=np.float32).copy() for low in (0, 1))
    lib.finish(x, y)
    return x, y


def summing(lib: Library, elements: int) -> Step:
    """Reads the sum of the chain, and checks it."""
    xp, (x, y) = lib.xp, ramps(lib, elements)
    sample = np.linspace(0, 1, min(elements, 2**18))
    expected = float(np.mean(chain(np, sample, sample + 1))) * elements

    def step() -> None:
        total = float(xp.sum(chain(xp, x, y)))
        if not abs(total - expected) <= 1e-4 * abs(expected):
            raise WrongResult(f"a sum was {total}, not {expected}")

    return step


def streaming(lib: Library, elements: int) -> Step:
    """Keeps the device full of elementwise work, several results at a time."""
    x, y = ramps(lib, elements)
    return lambda: lib.finish(x + y, (x * y).reshape(2, -1), (x - y).reshape(4, -1))


def factorising(lib: Library, side: int) -> Step:
    a = lib.put(np.random.default_rng(0).standard_normal((side, side)))
    return lambda: lib.finish(*lib.xp.linalg.eigh(a))


def running_away(lib: Library, elements: int) -> Step:
    x = lib.xp.broadcast_to(lib.put(np.ones(10**4, np.float32)), (elements // 10**4, 10**4))
    return lambda: lib.finish(lib.xp.sum(x))


ROLES = {"sum": summing, "stream": streaming, "eigh": factorising, "runaway": running_away}


def play(lib: Library, role: str, elements: int, warm_up_seconds: float) -> None:
    step, ends = ROLES[role](lib, elements), []
    if role in ("sum", "stream"):
        warm_up(step, warm_up_seconds)
    try:
        print("ready", flush=True)
        seconds = float(input())
        ends.append(time.perf_counter())
        while ends[-1] < ends[0] + seconds:
            step()
            ends.append(time.perf_counter())
    except KeyboardInterrupt:
        pass
    print(json.dumps(np.diff(ends).tolist()), flush=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    lib = library(sys.argv[1])
    try:
        for role, elements in map(str.split, sys.stdin):
            play(lib, role, int(elements), float(sys.argv[2]))
    except WrongResult as error:
        print(error, file=sys.stderr)
        sys.exit(WRONG_STATUS)
    except KeyboardInterrupt:
        sys.exit(1)


if __name__ == "__main__":
    main()
