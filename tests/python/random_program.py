"""Runs a random program on NumPy and on arrayd at once.

Every step is exact in IEEE or integer arithmetic, so the two must agree to the bit whatever is
fused, delayed or done in place.
"""

import math
import operator
import random

import numpy as np

TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]
MOST_ARRAYS = 12

# The kinds of type that each takes.
UNARY = {"negative": "iufc", "abs": "iuf", "conj": "iufc", "real": "c", "bitwise_invert": "biu"}
UNARY |= {"floor": "f", "isnan": "fc", "square": "iuf", "sign": "iu", "logical_not": "biufc"}
BINARY = {"add": "biufc", "subtract": "iufc", "multiply": "biuf", "less": "biuf", "equal": "biufc"}
BINARY |= {"maximum": "biuf", "bitwise_xor": "biu", "floor_divide": "iu", "remainder": "iu"}
INPLACE = {operator.iadd: "biufc", operator.isub: "iufc", operator.imul: "biuf"}
REDUCTIONS = {"sum": "biu", "prod": "biu", "any": "biufc", "max": "biuf", "argmin": "biuf"}


class Pair:
    def __init__(self, host, device):
        self.host, self.device = host, device
        self.shape, self.ndim, self.size = host.shape, host.ndim, host.size
        self.dtype, self.kind = host.dtype, host.dtype.kind


def side(value, name):
    if isinstance(value, tuple | list):
        return type(value)(side(item, name) for item in value)
    return getattr(value, name) if isinstance(value, Pair) else value


class Program:
    def __init__(self, xp, seed, extents=(1, 2, 3, 4, 7), most_elements=4000):
        self.xp, self.extents, self.most_elements = xp, extents, most_elements
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.types = self.random.sample(TYPES, 3)
        self.arrays, self.log = [], []

    def run(self, steps):
        actions, weights = zip(*self.ACTIONS.items(), strict=True)
        with np.errstate(all="ignore"):
            for _ in range(steps):
                if len(self.arrays) < 2:
                    self.arrays.append(self.fresh())
                action = self.random.choices(actions, weights)[0]
                x = self.random.choice(self.arrays)
                self.log.append(f"{action.__name__} on {x.dtype}{list(x.shape)}")
                result = action(self, x)
                if result is not None and result.size <= self.most_elements and result.ndim < 5:
                    self.arrays.append(result)
                while len(self.arrays) > MOST_ARRAYS:
                    self.release(self.random.choice(self.arrays))
        for x in self.arrays:
            self.read(x)

    def both(self, function, *arguments, is_view=False):
        host = function(np, *side(arguments, "host"))
        device = function(self.xp, *side(arguments, "device"))
        if not (is_view and isinstance(host, np.ndarray)):
            host = np.array(host, order="C")
        assert (device.shape, device.dtype) == (host.shape, host.dtype), self.log
        return Pair(host, device)

    def call(self, name, *arguments, is_view=False, **keywords):
        self.log[-1] += f" {name} {keywords or ''}"
        return self.both(
            lambda xp, *rest: getattr(xp, name)(*rest, **keywords), *arguments, is_view=is_view
        )

    def upload(self, host):
        return Pair(np.array(host), self.xp.asarray(host))

    def fresh(self, shape=None, dtype=None):
        if shape is None:
            shape = [self.random.choice(self.extents) for _ in range(self.random.randrange(4))]
            while math.prod(shape) > self.most_elements:
                shape.pop()
        dtype = dtype or self.random.choice(self.types)
        values = self.numbers.integers(-9, 10, shape)
        if dtype.kind in "fc":
            values = values / 4 + (1j * values * values if dtype.kind == "c" else 0)
        return self.upload(np.asarray(values).astype(dtype))

    def fitting(self, shape, dtype=None):
        """An array that broadcasts to the shape, if possible one that exists."""

        def fits(y):
            ends = zip(y.shape[::-1], shape[::-1], strict=False)
            return y.ndim <= len(shape) and all(a in (1, b) for a, b in ends)

        found = [y for y in self.arrays if fits(y) and (dtype is None or y.dtype == dtype)]
        found = [y for y in found if y.size > 1] or found
        if found and self.random.random() < 0.85:
            return self.random.choice(found)
        return self.fresh(shape[self.random.randrange(len(shape) + 1) :], dtype)

    def axis(self, x):
        return self.random.randrange(-x.ndim, x.ndim)

    def basic_index(self, x):
        def item(extent):
            if extent and self.random.random() < 0.2:
                return self.random.randrange(-extent, extent)
            start, stop = (self.random.choice([None, None, 1, -1]) for _ in range(2))
            return slice(start, stop, self.random.choice([1, 1, 1, -1, 2]))

        return tuple(item(extent) for extent in x.shape[: self.random.randrange(x.ndim + 1)])

    def fancy_index(self, x):
        if self.random.random() < 0.4:
            return (self.call("not_equal", x, self.fitting(x.shape, x.dtype)),)
        axis = self.random.randrange(x.ndim)
        picks = self.numbers.integers(-x.shape[axis], x.shape[axis], self.random.randrange(1, 6))
        return (slice(None),) * axis + (self.upload(picks),)

    def pick(self, table, dtype):
        return self.random.choice([name for name, kinds in table.items() if dtype.kind in kinds])

    def create(self, x):
        if self.random.random() < 0.3:
            return self.call("full", x.shape, 1, dtype=self.random.choice(self.types))
        return self.fresh(x.shape if self.random.random() < 0.5 else None)

    def unary(self, x):
        return self.call(self.pick(UNARY, x.dtype), x)

    def binary(self, x):
        y = self.fitting(x.shape)
        if x.kind != "b" and self.random.random() < 0.25:
            return self.call(self.pick(BINARY, x.dtype), x, self.random.randrange(1, 5))
        return self.call(self.pick(BINARY, np.result_type(x.dtype, y.dtype)), x, y)

    def select(self, x):
        condition = self.call("astype", self.fitting(x.shape), np.dtype(bool))
        return self.call("where", condition, x, self.fitting(x.shape))

    def convert(self, x):
        targets = [t for t in self.types if x.kind not in "fc" or t.kind in ("b", "c", x.kind)]
        return self.call("astype", x, self.random.choice(targets or [x.dtype]))

    def reduce(self, x):
        if x.size and x.ndim:
            axis, keepdims = self.random.choice([None, self.axis(x)]), self.random.random() < 0.5
            return self.call(self.pick(REDUCTIONS, x.dtype), x, axis=axis, keepdims=keepdims)

    def rows(self, x):
        """Reduces along an axis, mostly the last, and uses the result along it, several times."""
        if not (x.size and x.ndim):
            return None
        axis = self.random.choice([-1, -1, -1, self.axis(x)])
        for _ in range(self.random.randrange(1, 5)):
            row = self.call(self.pick(REDUCTIONS, x.dtype), x, axis=axis, keepdims=True)
            if self.random.random() < 0.3:
                self.arrays.append(self.random.choice([x, row]))
            row = self.random.choice([self.unary, self.binary, lambda a: a, lambda a: a])(row)
            if self.random.random() < 0.15:
                row = self.call("flip", row, is_view=True)
            if row.dtype == x.dtype and x.host.flags.writeable and self.random.random() < 0.2:
                self.update(x, row)
            else:
                x = self.call(self.pick(BINARY, np.result_type(x.dtype, row.dtype)), x, row)
        if self.random.random() < 0.3:
            return self.call(self.pick(REDUCTIONS, x.dtype), x, axis=axis)
        return x

    def product(self, x):
        if x.ndim in (1, 2) and x.kind in "biu":
            dtype = self.random.choice(TYPES[3:5] + TYPES[10:])
            small = self.small(x, dtype)
            return self.both(lambda xp, a: a.T @ a if len(a) > a.shape[-1] else a @ a.T, small)

    def small(self, x, dtype):
        """Whole numbers from 0 to 4, whose sums are exact in any order."""
        return self.call("astype", self.call("remainder", x, 5), dtype)

    def vector_product(self, x):
        if x.ndim and x.kind in "biu":
            dtype = self.random.choice(TYPES[3:5] + TYPES[10:])
            vector = self.small(self.fresh(x.shape[-1:], TYPES[1]), dtype)
            return self.call("matmul", self.small(x, dtype), vector)

    def siblings(self, x):
        """Leaves several reductions of one shape pending, and uses two of them together."""
        if not (x.size and x.ndim):
            return None
        axis, results = self.random.choice([None, -1, self.axis(x)]), []
        for _ in range(self.random.randrange(2, 7)):
            y = self.random.choice([self.unary, self.binary, self.select, lambda a: a])(x)
            results.append(self.call(self.pick(REDUCTIONS, y.dtype), y, axis=axis))
        self.arrays += [y for y in results if self.random.random() < 0.4]
        a, b = self.random.sample(results, 2)
        return self.call(self.pick(BINARY, np.result_type(a.dtype, b.dtype)), a, b)

    def weighted(self, x):
        """Sums short vectors, each with a weight that takes some work."""
        if x.ndim and x.kind in "iu":
            weights = self.call("floor_divide", self.small(x, TYPES[4]), 2)
            vectors = self.fitting((*x.shape, self.random.randrange(2, 5)), TYPES[4])
            terms = self.both(lambda xp, w, v: w[..., None] * v, weights, vectors)
            return self.call("sum", terms, axis=self.random.randrange(x.ndim))

    def join(self, x):
        """Puts parts together, and mostly reads a view of the result while that is pending."""
        if not (x.size and x.ndim):
            return None
        choice, axis = self.random.randrange(4), self.random.randrange(x.ndim)
        if choice < 2:
            others = [self.fitting(x.shape, self.random.choice([x.dtype, None])) for _ in range(3)]
            parts = [x, *(self.call("broadcast_to", y, x.shape, is_view=True) for y in others)]
            parts = self.random.choices(parts, k=self.random.randrange(2, 6))
            if choice == 0:
                cuts = [slice(None), slice(1), slice(1, None), slice(None, None, -2)]
                cuts = [(slice(None),) * axis + (self.random.choice(cuts),) for _ in parts]
                parts = [
                    self.both(lambda xp, a, cut: a[cut], *pair, is_view=True)
                    for pair in zip(parts, cuts, strict=True)
                ]
            if len({part.dtype for part in parts}) > 2:  # their common type depends on the order
                return None
            whole = self.call(["concat", "stack"][choice], parts, axis=axis)
        elif choice == 2:
            widths = [(self.random.randrange(3), self.random.randrange(3)) for _ in x.shape]
            value = {"constant_values": 1}
            whole = self.call("pad", x, widths, **self.random.choice([{}, value, {"mode": "edge"}]))
        else:
            axes = tuple(self.random.sample(range(x.ndim), self.random.randrange(x.ndim) + 1))
            whole = self.call("roll", x, tuple(a - 2 for a in axes), axis=axes)
        if self.random.random() < 0.3:
            self.random.choice([self.write, self.update, self.evaluate])(x)
        if self.random.random() < 0.5 and whole.size <= self.most_elements and whole.ndim < 5:
            self.arrays.append(whole)
        part = self.view(whole) if self.random.random() < 0.7 else whole
        return self.random.choice([self.unary, self.binary, self.reduce, self.rows])(part)

    def reorder(self, x):
        if x.ndim == 0 or x.size == 0:
            return None
        choice, axis = self.random.randrange(4), self.axis(x)
        if choice == 0 and x.kind in "iu":
            return self.call("cumulative_sum", x, axis=axis)
        if choice == 1:
            return self.call(self.random.choice(["sort", "argsort"]), x, axis=axis, stable=True)
        if choice == 2:
            return self.call("concat", [x, self.call("flip", x)], axis=axis)
        return self.call("roll", x, self.random.randrange(-3, 4), axis=axis)

    def view(self, x):
        choice = self.random.randrange(6)
        if choice == 0:
            axes = tuple(self.random.sample(range(x.ndim), x.ndim))
            return self.call("permute_dims", x, axes, is_view=True)
        if choice == 1 and x.size:
            shape = (x.shape[-1], -1) if x.ndim > 1 else (1, -1)
            return self.call("reshape", x, shape, is_view=True)
        if choice == 2:
            return self.call("broadcast_to", x, (2, *x.shape), is_view=True)
        index = self.basic_index(x)
        return self.both(lambda xp, a: a[index], x, is_view=True)

    def gather(self, x):
        if x.ndim and x.size:
            return self.both(lambda xp, a, index: a[index], x, self.fancy_index(x))

    def write(self, x):
        if not x.host.flags.writeable:
            return
        is_fancy = x.ndim and x.size and self.random.random() < 0.3
        index = self.fancy_index(x) if is_fancy else self.basic_index(x)
        value = self.fitting(np.shape(x.host[side(index, "host")]), x.dtype)
        # NumPy does not always notice an overlap in a write through a mask.
        x.host[side(index, "host")] = value.host.copy()
        x.device[side(index, "device")] = value.device

    def update(self, x, y=None):
        if x.host.flags.writeable:
            function, y = self.pick(INPLACE, x.dtype), y or self.fitting(x.shape, x.dtype)
            function(x.host, y.host)
            assert function(x.device, y.device) is x.device

    def release(self, x):
        self.arrays.remove(x)

    def evaluate(self, x):
        self.xp.eval(x.device, *(y.device for y in self.arrays if y.shape == x.shape))

    def read(self, x):
        steps = "\n".join(self.log)
        np.testing.assert_array_equal(np.asarray(x.device), x.host, steps, strict=True)

    # fmt: off
    ACTIONS = {
        create: 3, unary: 4, binary: 10, select: 2, convert: 2, reduce: 3, product: 1, reorder: 2,
        view: 8, gather: 2, write: 5, update: 5, release: 4, evaluate: 1, read: 2, rows: 3,
        vector_product: 1, siblings: 2, weighted: 1, join: 4,
    }
    # fmt: on
