"""Connections, devices and files."""

import os
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from expectations import assert_same


def python(code, environment):
    run = [sys.executable, "-c", "import arrayd as xp\n" + code]
    return subprocess.run(run, env=environment, capture_output=True, text=True, timeout=120)


def test_importing_does_not_connect(tmp_path):
    environment = {**os.environ, "ARRAYD_ADDRESS": f"unix:{tmp_path}/nobody"}
    done = python("print(xp.finfo(xp.float32).bits)\nxp.ones(1)", environment)
    assert (done.returncode, done.stdout) == (1, "32\n")
    assert f"ConnectionError: cannot connect to unix:{tmp_path}/nobody" in done.stderr


def stop_listener(path):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
    os.kill(struct.unpack("3i", peer)[0], signal.SIGTERM)


@pytest.mark.skipif(Path("/run/arrayd").exists(), reason="this machine's own daemon would answer")
def test_the_package_starts_a_private_daemon(tmp_path_factory):
    home = tmp_path_factory.mktemp("p")
    home.chmod(0o700)
    environment = {name: value for name, value in os.environ.items() if "ARRAYD" not in name}
    environment |= {
        f"XDG_{name}": str(home) for name in ("RUNTIME_DIR", "STATE_HOME", "CACHE_HOME")
    }
    try:
        done = python("print(xp.arange(5, device='cpu').sum())", environment)
    finally:
        for path in filter(Path.is_socket, list(home.rglob("*"))):
            stop_listener(path)
    assert (done.returncode, done.stdout) == (0, "10\n")
    assert f"started a private daemon at unix:{home}" in done.stderr


def test_arrays_outlive_the_replacement_of_their_session(xp, daemon):
    old = xp.arange(3)
    xp.connect(daemon.address)
    assert_same(old + [1, 1, 1] + xp.ones_like(old), np.arange(2, 5))
    with pytest.raises(ValueError, match="different sessions"):
        old + xp.arange(3)


def test_a_failed_connection_keeps_the_session(xp, daemon):
    x = xp.ones(1)
    with pytest.raises(PermissionError):
        xp.connect(daemon.tcp_address, token="wrong")
    with pytest.raises(ValueError):
        xp.connect("nonsense")
    assert float(x + xp.ones(1)) == 2


@pytest.mark.every_backend
def test_devices(xp, device):
    info = xp.__array_namespace_info__()
    assert info.default_device() == device and {device, "cpu"} <= set(info.devices())
    assert list(info.dtypes(kind="real floating")) == ["float32", "float64"]
    x = xp.arange(3)
    xp.set_default_device("cpu")
    try:
        assert (xp.ones(1).device, xp.ones_like(x).device) == ("cpu", device)
        assert (x + [1, 2, 3]).device == xp.asarray([x, x]).device == device
    finally:
        xp.set_default_device(device)
    moved = x.to_device("cpu")
    assert (moved.device, moved.tolist()) == ("cpu", [0, 1, 2]) and x.to_device(device) is x
    with pytest.raises(ValueError, match="cpu"):
        xp.set_default_device("abacus")


def test_memory_is_counted_until_the_last_view_ends(xp):
    before = xp.memory_info().session_bytes
    x = xp.arange(1 << 20)
    xp.eval(x)
    view = x[:1]
    del x
    assert xp.memory_info().session_bytes >= before + (8 << 20)
    del view
    assert xp.memory_info().session_bytes <= before


def test_files(xp, tmp_path):
    host = np.arange(6, dtype=">f4").reshape(2, 3).T
    np.save(tmp_path / "in", host)
    xp.save(tmp_path / "out", xp.load(tmp_path / "in.npy") * 2)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), host * 2, strict=True)
    with pytest.raises(FileNotFoundError):
        xp.load(tmp_path / "missing.npy")
    with pytest.raises(OSError):
        xp.save(tmp_path / "missing/out.npy", [1])
