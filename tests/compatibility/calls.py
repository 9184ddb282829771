"""A call of each operation for the recorded conversation, with its optional parameters."""

import numpy as np

ARRAYS = [
    np.array([[4, 1, 0.5], [1, 3, -0.25], [0.5, -0.25, 1.5]], "float32"),
    np.array([[0.5, -1, 2], [3, 0.25, -2]], "float32"),
    np.array([0.75, -0.5, 0.25, 1.5], "float32"),
    np.array([2, 0, 1, 2], "int32"),
    np.array([True, False, True, True]),
    np.array([[1 + 2j, -1j], [0.5, 2 - 1j]], "complex64"),
    np.array([[2, 0], [1, 1]], "int64"),
    np.array([0, 1, 2, 3], "float32"),
]
SQUARE, WIDE, REALS, INTEGERS, MASK, COMPLEX, PLACES, SORTED = range(1, len(ARRAYS) + 1)

# An operation that has no row is tried with each of these, which covers the elementwise ones.
GUESSES = [[REALS], [INTEGERS], [REALS, SORTED], [INTEGERS, INTEGERS], [SQUARE], [SQUARE, SQUARE]]

# fmt: off
CALLS = {
    "where": [MASK, REALS, [7]],
    "clip": [REALS, [0], [1.0]],
    "astype": [REALS, "int8"],
    "to_device": [REALS, "cpu"],
    "asarray": [{"$bytes": "0100feff"}, [2, 1], "int16", "cpu"],
    **dict.fromkeys(["empty", "zeros", "ones"], [[1, 2], "uint8", "cpu"]),
    "full": [[2], [1.5, -2.0], "complex128", "cpu"],
    "arange": [[1], [8], [3], "uint16", "cpu"],
    "linspace": [[0], [1], 4, "float16", "cpu", False],
    "eye": [2, 3, 1, "bool", "cpu"],
    **dict.fromkeys(["random_uniform", "random_normal"], [7, 4, [3], [1], [2], "float64", "cpu"]),
    "random_integers": [7, 4, [3], [1], [1000], "uint32", "cpu", True],
    "random_permutation": [7, 4, 5, "cpu"],
    **dict.fromkeys(["sum", "prod", "nansum"], [WIDE, [1], True, "float64"]),
    **dict.fromkeys(["min", "max", "argmin", "argmax", "any", "all", "mean", "count_nonzero",
                     "median", "nanmean", "nanmin", "nanmax"], [WIDE, [1], True]),
    **dict.fromkeys(["var", "std", "vector_norm"], [WIDE, [1], True, [1]]),
    "getitem": [WIDE, [[None, None, -1], None, "...", {"array": INTEGERS}]],
    "setitem": [SQUARE, [1, [0, 2, None]], [9]],
    "reshape": [WIDE, [3, -1], True],
    "permute_dims": [WIDE, [1, 0]],
    **dict.fromkeys(["expand_dims", "flip", "fftshift", "ifftshift"], [WIDE, [1]]),
    "squeeze": [WIDE, []],
    "broadcast_to": [MASK, [2, 4]],
    **dict.fromkeys(["diagonal", "diag", "unstack"], [WIDE, 1]),
    **dict.fromkeys(["matmul", "dot"], [WIDE, SQUARE]),
    "concat": [[WIDE, SQUARE], 0],
    "stack": [[REALS, SORTED], 1],
    "moveaxis": [WIDE, [0], [1]],
    "broadcast_arrays": [[MASK, INTEGERS]],
    "meshgrid": [[MASK, MASK], "ij"],
    "roll": [WIDE, [1], [1]],
    "tile": [MASK, [2, 1]],
    "repeat": [WIDE, 2, 0],
    "pad": [REALS, [1], [2], "constant", [9]],
    "unfold": [WIDE, [2, 2], [1, 2], [0, 1]],
    "fold": [COMPLEX, [1, 3], [1, 2], [1, 1], [0, 0]],
    **dict.fromkeys(["sort", "argsort"], [WIDE, 0, True]),
    "topk": [WIDE, 2, 1, False],
    "searchsorted": [SORTED, INTEGERS, "right"],
    "isin": [SORTED, INTEGERS, True],
    **dict.fromkeys(["cumulative_sum", "cumulative_prod"], [INTEGERS, 0, "uint64", True]),
    "diff": [REALS, 0, 2, [1], [5]],
    "histogram": [REALS, [2], [-1], [2], SORTED, True],
    **dict.fromkeys(["isclose", "allclose"], [REALS, SORTED, [0.5], [0.75], True]),
    "take": [WIDE, INTEGERS, 1],
    "take_along_axis": [WIDE, PLACES, 1],
    **dict.fromkeys(["matrix_transpose", "adjoint", "conj", "real", "imag", "angle"], [COMPLEX]),
    "transpose_inplace": [COMPLEX, True],
    **dict.fromkeys(["triu", "tril"], [SQUARE, -1, True]),
    "trace": [SQUARE, 1, "float64"],
    **dict.fromkeys(["vecdot", "cross"], [WIDE, WIDE, 1]),
    "weighted_inner": [REALS, SORTED, [2]],
    "axpby": [[2], REALS, [3], SORTED],
    "tensordot": [WIDE, SQUARE, None, [1], [0]],
    "einsum": ["ij,jk->ki", [WIDE, SQUARE]],
    "solve": [COMPLEX, COMPLEX],
    "solve_triangular": [SQUARE, SQUARE, True, True],
    "matrix_power": [SQUARE, -2],
    **dict.fromkeys(["lu", "cholesky", "qr", "eigh", "eigvalsh"], [SQUARE, True]),
    "svd": [WIDE, False],
    "matrix_rank": [SQUARE, None, [2]],
    "pinv": [WIDE, [0.01]],
    "lstsq": [SQUARE, SQUARE, [0.01]],
    "matrix_norm": [WIDE, True, None, "nuc"],
    "norm": [WIDE, [1], True, [3]],
    **dict.fromkeys(["fft", "ifft", "rfft", "ihfft"], [REALS, 3, 0, "ortho"]),
    **dict.fromkeys(["irfft", "hfft"], [COMPLEX, 3, 1, "forward"]),
    **dict.fromkeys(["fftn", "ifftn", "irfftn"], [COMPLEX, [2, 2], [1, 0], "ortho"]),
    "rfftn": [WIDE, [2, 2], [1, 0], "ortho"],
    **dict.fromkeys(["fftfreq", "rfftfreq"], [4, [0.5], "float32", "cpu"]),
}
SIZED_CALLS = {
    "repeat_each": [REALS, INTEGERS, 0],
    **dict.fromkeys(["unique_values", "unique_counts", "unique_inverse", "unique_all"], [INTEGERS]),
    "bincount": [INTEGERS, REALS, 4],
    "nonzero": [PLACES],
}
RESULT_COUNTS = {
    **dict.fromkeys(["broadcast_arrays", "meshgrid", "topk", "histogram", "slogdet", "qr", "eigh",
                     "eig", "unique_counts", "unique_inverse", "nonzero"], 2),
    **dict.fromkeys(["unstack", "lu", "svd"], 3),
    **dict.fromkeys(["lstsq", "unique_all"], 4),
}
# fmt: on
WRITES = ["setitem", "transpose_inplace"]
FREE_SIGNS = ["qr", "qr_r", "eigh", "eig", "svd"]

# The result of each fails with that code.
MISTAKES = [
    ("shape", "matmul", [WIDE, WIDE]),
    ("type", "bitwise_and", [REALS, REALS]),
    ("axis", "sum", [WIDE, [2]]),
    ("index", "getitem", [REALS, [4]]),
    ("value", "fft", [REALS, None, None, "sideways"]),
    ("overflow", "add", [INTEGERS, [1 << 40]]),
    ("handle", "copy", [999]),
    ("device", "to_device", [REALS, "abacus:0"]),
    ("unsupported", "no_such_operation", [REALS]),
]
