"""Published arrays through the package and arrayctl, and the format of their files."""

import json
import struct
import subprocess

import numpy as np
import pytest
from local_daemon import local_daemon

SAMPLE_NAME = "größe 1"
SAMPLE_VALUES = np.array([[1, -2, 3], [400, -500, 32767]], np.int16)
SAMPLE_CHECKSUM = bytes.fromhex("8e4cfd4429beae71")
DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 "
    "complex128"
).split()
VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1, 1::2],
    "row": lambda x: x[2],
    "scalar": lambda x: x[1, 1],
    "empty": lambda x: x[:0],
    "pending": lambda x: x * 2 + 1,
    "broadcast": lambda x: np.broadcast_to(x, (2, 3, 4)),
}


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def daemon_on(build, state):
    return local_daemon(build, ["cpu"], ["--state-dir", str(state), "--persist-floor", "0"])


@pytest.mark.every_backend
@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_published_as_it_was(xp, view):
    host = np.arange(12, dtype=np.float32).reshape(3, 4)
    x = xp.asarray(host)
    xp.publish("view", VIEWS[view](x))
    x[...] = -1
    assert_same(xp.attach("view"), VIEWS[view](host))
    xp.unpublish("view")


def test_errors_are_pythons_own(xp):
    xp.publish("list", [1, 2], public=True)
    x = xp.attach("list", device="cpu")
    assert x.device == "cpu"
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    xp.unpublish("list")
    for function in xp.attach, xp.unpublish:
        with pytest.raises(KeyError, match="no such array"):
            function("list")
        with pytest.raises(ValueError, match="null"):
            function("a\0b")
        with pytest.raises(TypeError):
            function(3)
    assert_same(x, np.array([1, 2]))


def test_put_and_get_across_a_restart(build, tmp_path):
    arrays = {name: np.arange(-3, 3).reshape(2, 3).astype(name) for name in DTYPES}
    arrays["scalar"] = np.array(2.5)
    arrays["empty"] = np.zeros((3, 0, 2), np.float32)
    arrays["sixteen axes"] = np.arange(4.0).reshape((2, 2) + (1,) * 14)
    arrays["odd size"] = np.random.default_rng(0).integers(0, 256, (9 << 20) + 3, np.uint8)
    file = str(tmp_path / "x.npy")
    with daemon_on(build, tmp_path) as daemon:
        for name, host in arrays.items():
            np.save(file, host)
            daemon.arrayctl("put", file, name)

    with daemon_on(build, tmp_path) as daemon:
        listed = json.loads(daemon.arrayctl("ls", "--json"))
        assert [(row["name"], row["dtype"], row["shape"], row["bytes"]) for row in listed] == [
            (name, x.dtype.name, list(x.shape), x.nbytes) for name, x in sorted(arrays.items())
        ]
        assert {(row["public"], row["file"], row["device"]) for row in listed} == {
            (False, "persisted", None)
        }
        assert "(3, 0, 2)" in daemon.arrayctl("ls")
        for name, host in arrays.items():
            daemon.arrayctl("get", name, file)
            assert_same(np.load(file), host)
            daemon.arrayctl("rm", name)
        assert daemon.arrayctl("ls", "--json") == "[]\n"
        for arguments in ("get", "bool", file), ("rm", "bool"), ("put", file + "~", "x"):
            with pytest.raises(subprocess.CalledProcessError, match="status 1"):
                daemon.arrayctl(*arguments)


def test_a_new_file_is_as_documented(build, tmp_path):
    np.save(tmp_path / "x.npy", SAMPLE_VALUES)
    with daemon_on(build, tmp_path) as daemon:
        daemon.arrayctl("put", "--public", str(tmp_path / "x.npy"), SAMPLE_NAME)
        (row,) = json.loads(daemon.arrayctl("ls", "--json"))
    (file,) = (tmp_path / "published" / row["owner"]).iterdir()
    content = file.read_bytes()
    header = struct.pack(
        "<8sIIq8s16s17Q72s256s504x",
        *(b"\x89arrayd\n", 1, 1, row["published"], SAMPLE_CHECKSUM, b"int16"),
        *(2, 2, 3, *[0] * 14, row["owner"].encode(), SAMPLE_NAME.encode()),
    )
    assert content[:1016] == header
    assert content[1024:] == SAMPLE_VALUES.tobytes()
