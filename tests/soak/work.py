"""What a Python client does. Each kind of work checks its results against NumPy.

Shapes come from short lists, so that a GPU compiles a bounded number of kernels.
"""

import os
from contextlib import suppress

import numpy as np
from processes import fork

import arrayd as xp

QUOTA_BYTES = 8 << 20
BOARDS = 3  # public names of each user, which all its clients replace and remove


def same(actual, expected):
    actual = actual.get()
    if actual.dtype != expected.dtype or not np.array_equal(actual, expected):
        raise AssertionError(f"wrong result:\n{actual!r}\ninstead of\n{expected!r}")


def near(actual, expected):
    """For float32 results, against float64."""
    actual, bound = actual.get(), 1e-4 * np.abs(expected).max()
    if actual.shape != expected.shape or not (np.abs(actual - expected) <= bound).all():
        raise AssertionError(f"wrong result:\n{actual!r}\ninstead of\n{expected!r}")


class Work:
    """The ledger lives as long as the session, so it is what spills, and outlasts each cut."""

    def __init__(self, slot, rng, ledger_bytes, owners):
        self.slot, self.rng, self.owners = slot, rng, owners
        self.expected = self.integers(ledger_bytes // 4)
        self.ledger = xp.asarray(self.expected)

    def integers(self, *shape):
        return self.rng.integers(-1000, 1000, shape, np.int32)

    def reals(self, *shape):
        host = self.rng.standard_normal(shape, np.float32)
        return xp.asarray(host), host.astype(np.float64)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def check_ledger(self):
        same(self.ledger, self.expected)

    def elementwise(self):
        size, scale = self.pick(100, 5000, 40_000), float(self.rng.uniform(0.5, 2))
        (x, a), (y, b) = self.reals(size), self.reals(size)
        near(xp.exp(-x * x) * scale + xp.tanh(x + y), np.exp(-a * a) * scale + np.tanh(a + b))

    def in_place(self):
        step, start = int(self.rng.integers(1, 100)), int(self.rng.integers(100))
        for x in self.ledger, self.expected:
            x += step
            x[start + 1 : start + 1001] = x[start : start + 1000]
            x[start] = -step
        self.check_ledger()

    def reduction(self):
        x, a = self.reals(*self.pick((30, 50), (100, 400)))
        near(x.sum(axis=0), a.sum(axis=0))
        near(x - x.max(axis=1, keepdims=True), a - a.max(axis=1, keepdims=True))
        same(self.ledger.sum(), self.expected.sum())

    def product(self):
        side = self.pick(24, 96)
        (x, a), (y, b) = self.reals(side, 2 * side), self.reals(2 * side, side)
        near(x @ y, a @ b)

    def sort(self):
        host = self.integers(self.pick(300, 10_000))
        same(xp.argsort(xp.asarray(host)), np.argsort(host, kind="stable"))

    def fft(self):
        x, a = self.reals(4, self.pick(256, 1000))
        near(xp.fft.rfft(x), np.fft.rfft(a))

    def transfer(self):
        host = np.frombuffer(self.rng.bytes(int(self.rng.integers(1, 5 << 19))), np.uint8)
        same(xp.asarray(host), host)

    def fork(self):
        """Both sides write to the ledger, and neither sees the other's write."""
        child = fork(self.in_place)
        self.rng.random()  # so that the two writes differ
        self.in_place()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status == 0, f"a forked child ended with {status}"
        self.check_ledger()

    def publish(self):
        name, host = f"own {self.slot}", self.integers(5000)
        x = xp.asarray(host)
        xp.publish(name, x)
        x += 1
        attached = xp.attach(name)
        xp.unpublish(name)
        same(attached, host)

        board, edition = f"board {self.rng.integers(BOARDS)}", int(self.rng.integers(1, 1000))
        if edition % 8 == 0:
            with suppress(KeyError):
                xp.unpublish(board)
        else:
            x = xp.arange(1, 20_001, dtype=xp.int32) * edition
            xp.publish(board, x, public=True, persist=edition % 8 == 1)

    def attach(self):
        """A board may be replaced at any time, but is always of one edition."""
        for owner in self.rng.permutation(self.owners):
            for board in self.rng.permutation(BOARDS):
                try:
                    x = xp.attach(f"{owner}/board {board}")
                except KeyError:
                    continue
                edition = int(x[0])
                assert 1 <= edition < 1000, f"nobody published the edition {edition}"
                same(x, np.arange(1, 20_001, dtype=np.int32) * edition)
                return None
        return "nothing to attach"

    def overdraw(self):
        """For the only client of a user with a quota. The refused read succeeds after a release."""
        size, held = QUOTA_BYTES // 32, []
        try:
            for value in range(9):
                held.append(xp.arange(size, dtype=xp.int32) + value)
                xp.eval(held[-1])
        except MemoryError as error:
            assert "your quota" in str(error), error
        else:
            raise AssertionError("it stored more than its quota")
        assert len(held) > 2, "the quota was refused too early"
        del held[:-1]
        same(held[0], np.arange(size, dtype=np.int32) + value)
        self.check_ledger()


COMPUTING = ["elementwise", "in_place", "reduction", "product", "sort", "fft", "transfer"]
SHARING = ["publish", "attach"]
