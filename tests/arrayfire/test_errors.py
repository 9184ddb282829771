from ctypes import byref, c_char_p, c_double, c_int, c_longlong, c_void_p

import numpy as np
import pytest
from library import (
    ARG,
    BATCH,
    DEVICE,
    DIFF_TYPE,
    NOT_SUPPORTED,
    NUMBER,
    OUT,
    SIZE,
    TYPE,
    address,
    c32,
    dims,
    f32,
    fails,
    longs,
    s32,
    sample,
)

M, V, Z, N = sample((3, 2)), sample(3), sample(3, c32), sample(3, s32)
SQUARE, DATA = np.eye(3, dtype=f32), address(M)

MISTAKES = [
    (SIZE, "randu", OUT, *dims(2, -1), f32),
    (SIZE, "randu", OUT, *dims(1, 1, 1, 1, 1), f32),
    (SIZE, "constant", OUT, 1.0, *dims(2**40, 2**40), f32),
    (TYPE, "constant", OUT, 1.0, *dims(2), 14),
    (TYPE, "constant_complex", OUT, 1.0, 1.0, *dims(2), f32),
    (TYPE, "randn", OUT, *dims(2), s32),
    (TYPE, "range", OUT, *dims(2), 0, c32),
    (TYPE, "cast", OUT, M, -1),
    (ARG, "create_array", OUT, None, *dims(2), f32),
    (ARG, "create_array", OUT, DATA, 1, None, f32),
    (ARG, "create_strided_array", OUT, DATA, 0, *dims(3), longs(2**62), f32, 1),
    (SIZE, "write_array", V, DATA, 16, 1),
    (NOT_SUPPORTED, "write_array", V, DATA, 4, 0),
    (NOT_SUPPORTED, "device_array", OUT, DATA, *dims(2), f32),
    (NOT_SUPPORTED, "get_device_ptr", c_void_p, M),
    (NOT_SUPPORTED, "alloc_device", c_void_p, 8),
    (NOT_SUPPORTED, "alloc_device_v2", c_void_p, 8),
    (NOT_SUPPORTED, "create_random_engine", c_void_p, 200, 0),
    (ARG, "create_random_engine", c_void_p, 1, 0),
    (ARG, "set_backend", 3),
    (DEVICE, "sync", 99),
    (ARG, "sin", None, M),
    (ARG, "add", OUT, M, None, False),
    (ARG, "lu", OUT, None, OUT, M),
    (ARG, "sum_all", c_double, None, Z),
    (ARG, "print_array_gen", b"", M, -1),
    (TYPE, "bitand", OUT, V, N, False),
    (TYPE, "mod", OUT, Z, Z, False),
    (NOT_SUPPORTED, "atan2", OUT, N, N, False),
    (DIFF_TYPE, "clamp", OUT, V, V, N, False),
    (ARG, "select", OUT, N, V, V),
    (SIZE, "replace", V, M > 0, M),
    (ARG, "lookup", OUT, M, V > 0, 0),
    (ARG, "index_gen", OUT, M, 5, DATA),
    (SIZE, "moddims", OUT, M, *dims(4)),
    (SIZE, "reorder", OUT, M, 0, 0, 2, 3),
    (SIZE, "tile", OUT, M, 0, 1, 1, 1),
    (SIZE, "join", OUT, 0, M, V),
    (ARG, "join", OUT, 0, V, N),
    (ARG, "pad", OUT, M, *dims(1), *dims(1), 4),
    (SIZE, "transpose_inplace", M, False),
    (ARG, "unwrap", OUT, M, 4, 1, 1, 1, 0, 0, True),
    (ARG, "unwrap", OUT, M, 1, 1, 0, 1, 0, 0, True),
    (SIZE, "wrap", OUT, M, 9, 9, 3, 1, 1, 1, 0, 0, True),
    (ARG, "sum", OUT, M, 4),
    (ARG, "mean", OUT, M, -1),
    (ARG, "var_v2", OUT, M, 3, 0),
    (ARG, "scan", OUT, M, 0, 4, True),
    (TYPE, "sum_by_key", OUT, OUT, V, V, 0),
    (TYPE, "sort", OUT, Z, 0, True),
    (ARG, "topk", OUT, OUT, V, 4, 0, 0),
    (ARG, "topk", OUT, OUT, V, 1, 0, 3),
    (SIZE, "matmul", OUT, M, M, 0, 0),
    (DIFF_TYPE, "matmul", OUT, SQUARE, Z, 0, 0),
    (TYPE, "matmul", OUT, N, N, 1, 0),
    (BATCH, "matmul", OUT, sample((1, 1, 2)), sample((1, 1, 3)), 0, 0),
    (NOT_SUPPORTED, "matmul", OUT, SQUARE, V, 32, 0),
    (BATCH, "dot", OUT, M, M, 0, 0),
    (SIZE, "inverse", OUT, M, 0),
    (NOT_SUPPORTED, "inverse", OUT, SQUARE, 512),
    (NOT_SUPPORTED, "solve", OUT, SQUARE, V, 33),
    (ARG, "solve_lu", OUT, SQUARE, np.arange(3, dtype=s32), V, 0),
    (BATCH, "det", NUMBER, sample((2, 2, 2))),
    (ARG, "cholesky", OUT, c_int, N, True),
    (TYPE, "fft", OUT, N, 1.0, 0),
    (TYPE, "fft_inplace", V, 1.0),
    (TYPE, "fft_r2c", OUT, Z, 1.0, 0),
]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[1])
def test_mistakes(af, mistake):
    code, name, *arguments = mistake
    with fails(code, f"^af_{name}: .{{10}}"):
        getattr(af, name)(*arguments)


def test_every_function_survives_null_pointers(af):
    special = {"af_get_last_error", "af_err_to_string", "af_get_revision", "af_make_seq"}
    need_none = "init info sync set_device set_backend set_seed set_manual_eval_flag device_gc "
    need_none += "device_mem_info print_mem_info eval_multiple free_host free_pinned "
    need_none += "release_array release_indexers release_random_engine"
    succeeded = {name for name in af.exported() - special if af.raw[name](*[None] * 11) == 0}
    assert succeeded == {f"af_{name}" for name in need_none.split()}
    af.raw.af_get_last_error(None, None)


def test_the_message_is_given_once(af):
    message, length = c_void_p(), c_longlong()
    assert af.raw.af_sin(None, None) == ARG
    af.sin(OUT, V)
    af.raw.af_get_last_error(byref(message), byref(length))
    assert (af.text(message.value), length.value) == ("af_sin: an array is NULL", 24)
    af.raw.af_get_last_error(byref(message), byref(length))
    assert (message.value, length.value) == (None, 0)
    describe = af.function("err_to_string", c_char_p)
    assert (describe(SIZE), describe(-5)) == (b"Invalid size", b"Unknown error")
