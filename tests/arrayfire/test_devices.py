"""Backends, devices, memory and evaluation."""

import re
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint, c_void_p, create_string_buffer

import numpy as np
import pytest
from library import (
    BACKEND_MISMATCH,
    BACKENDS,
    DEVICE,
    HANDLE,
    LOAD_LIB,
    NUMBER,
    OUT,
    dims,
    f32,
    fails,
    listed,
    same,
)

ONEAPI = 8
TITLES = {"cpu": "CPU", "cuda": "CUDA", "opencl": "OpenCL"}


def on_a_new_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def test_descriptions(af, device, capfd):
    af.init()
    af.info()
    text = capfd.readouterr().out
    title, ordinal = TITLES[device.split(":")[0]], af.get_device(c_int)
    version = ".".join(map(str, af.get_version(c_int, c_int, c_int)))
    revision = af.function("get_revision", c_char_p)().decode()
    assert text.startswith(f"ArrayFire v{version} ({title}, 64-bit Linux, build {revision})\n")
    assert text.count("\n") == 1 + af.get_device_count(c_int)
    assert text == af.text(af.info_string(c_void_p, True))

    fields = [create_string_buffer(size) for size in (64, 10, 64, 10)]
    af.device_info(*fields)
    assert fields[1].value.decode() == title
    assert re.search(rf"\[{ordinal}\] {re.escape(fields[0].value.decode())}.*\({device}\)", text)
    assert af.get_dbl_support(c_bool, ordinal) and af.get_half_support(c_bool, ordinal)


def test_what_the_daemon_lacks_is_an_error(af, device):
    active, available = BACKENDS[device.split(":")[0]], af.get_available_backends(c_int)
    assert available & active and af.get_backend_count(c_uint) == available.bit_count()
    for code in [*BACKENDS.values(), ONEAPI]:
        if not code & available:
            with fails(LOAD_LIB, "the daemon has no"):
                af.set_backend(code)
    for ordinal in (-1, af.get_device_count(c_int)):
        with fails(DEVICE):
            af.set_device(ordinal)
    af.set_device(af.get_device(c_int))
    af.set_backend(0)
    assert af.get_active_backend(c_int) == active


@pytest.mark.every_backend
def test_each_thread_has_its_backend(af, device):
    active = BACKENDS[device.split(":")[0]]

    def work():
        af.set_backend(BACKENDS["cpu"])
        return af.put(np.arange(3))

    x = on_a_new_thread(work)
    assert af.get_active_backend(c_int) == active
    assert (af.get_backend_id(c_int, x), af.get_device_id(c_int, x)) == (BACKENDS["cpu"], 0)
    assert af.get_backend_id(c_int, np.arange(3)) == active
    same(x.get(), np.arange(3))
    if device != "cpu":
        with fails(BACKEND_MISMATCH, "on the CPU backend"):
            af.sin(OUT, x)


def test_threads_share_arrays(af):
    x = af.put(np.arange(100.0))

    def work(n):
        copy = af.retain_array(HANDLE, x)
        af.replace_scalar(copy, np.arange(100) > n, 0.0)
        return af.sum_all(NUMBER, copy)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == [sum(range(n + 1, 100)) for n in range(40)]
    assert af.get_data_ref_count(c_int, x) == 1


def test_memory_is_used_once_an_array_is_evaluated(af, capfd):
    size = 1 << 20
    before, count = af.holdings()
    x = af.randu(HANDLE, *dims(size // 4), f32)
    two = af.constant(HANDLE, 2.0, *dims(size // 4), f32)
    y, z = af.mul(HANDLE, x, two, False), af.sub(HANDLE, two, x, False)
    af.sync(-1)
    assert af.holdings() == (before, count + 3)
    af.eval(x)
    assert af.holdings() == (before + size, count + 3)
    af.eval_multiple(*listed(y, two, z))
    assert af.device_mem_info(*[c_size_t] * 4) == (before + 3 * size, count + 3) * 2
    af.print_mem_info(b"Held", -1)
    assert capfd.readouterr().out == f"Held\n{before + 3 * size} bytes in {count + 3} arrays\n"
    del x, y, z
    af.device_gc()
    assert af.holdings() == (before, count)


def test_the_flag_of_manual_evaluation(af):
    for flag in (True, False):
        af.set_manual_eval_flag(flag)
        assert af.get_manual_eval_flag(c_bool) == flag
        assert not on_a_new_thread(lambda: af.get_manual_eval_flag(c_bool))
