"""Files load as numpy.load loads them, or are refused with their cause."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import re
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:Reading `.npy`", "ignore:Data type alias")

TYPES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
DATA = bytes(range(1, 256))
PLAIN = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.npy"


def written(write, *values, **options):
    stream = io.BytesIO()
    write(stream, *values, **options)
    return stream.getvalue()


def saved(array, version=None):
    return written(np.lib.format.write_array, array, version=version)


def with_header(header, data=DATA):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode("latin1") + data


def changed(old, new):
    assert old in PLAIN
    return with_header(PLAIN.replace(old, new))


def sample(dtype, shape):
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    limit = 2 if np.dtype(dtype) == bool else 256
    return (
        np.random.default_rng(0).integers(limit, size=count, dtype="u1").view(dtype).reshape(shape)
    )


def assert_same_bits(ours, theirs, note=None):
    native = theirs.astype(theirs.dtype.newbyteorder("="))
    assert (ours.dtype, ours.shape) == (native.dtype, native.shape), note
    assert ours.tobytes() == native.tobytes(), note


def put(path, content):
    path.unlink(missing_ok=True)  # ext4 flushes a file that is overwritten
    path.write_bytes(content)


def check_loads(xp, path, content):
    put(path, content)
    assert_same_bits(np.asarray(xp.load(path)), np.load(path), content[:128])


def numpy_loads(path):
    """Whether NumPy finds an array of one of our types there."""
    try:
        return np.load(path).dtype.str[1:] in TYPES
    except Exception:  # its parser lets many kinds through
        return False


def check_agrees(xp, path, content):
    put(path, content)
    if numpy_loads(path):
        check_loads(xp, path, content)
        return True
    with pytest.raises(OSError, match="cannot load"):
        xp.load(path)
        pytest.fail(f"NumPy refuses {content[:128]}")
    return False


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_whatever_numpy_writes(xp, path, version):
    shapes = [(), (0,), (5,), (2, 0, 3), (2, *[1] * 14, 3)]
    arrays = [sample(order + code, (2, 3, 4)) for order in "<>" for code in TYPES]
    arrays += [sample(dtype, shape) for dtype in ("<f8", ">c8", "?") for shape in shapes]
    for array in arrays:
        for order in "CF":
            check_loads(xp, path, saved(np.asarray(array, order=order), version))


def test_every_spelling_of_a_type(xp, path):
    letters = np.typecodes["All"] + "acTuxz"
    codes = [
        *letters,
        *(letter + size for letter in "?biufcdBS" for size in "0 1 2 3 4 8 16".split()),
    ]
    spellings = [order + code for order in ("", *"<>=|!") for code in codes]
    spellings += [order + name for order in ("", ">") for name in np.sctypeDict]
    spellings += ["", "<", "f08", "f8 ", " f8", "f-8", "f4294967304", "Float64", "int[s]", "f8,"]
    loaded = sum(check_agrees(xp, path, changed("<i2", spelling)) for spelling in spellings)
    assert loaded > 200


def test_header_forms_that_numpy_takes(xp, path):
    forms = {
        "'<i2'": [
            '"<i2"',
            "u'<i2'",
            "R'<i2'",
            "'''<i2'''",
            "'<' \"i2\"",
            "('<i2')",
            r"'\x3c\1512'",
        ],
        "'shape'": [
            "u'shape'",
            r"'\u0073hape'",
            "'shape': (9,), 'shape'",
            "'descr': 'O', 'descr': 'h', 'shape'",
        ],
        "False": ["True", "(True)", "\\\n True", "True # it is: 'F'\n"],
        "(2, 3)": [
            "(2,3,)",
            "(2L, 3L)",
            "( 2 ,\r\n\t3 )",
            "((2), +3)",
            "((2, 3))",
            "(0xA, 0b11, 0o1)",
            "(1_0,)",
            "(00, -0)",
        ],
        "False, 'shape': (2, 3)": [
            "True, 'shape': ()",
            "True, 'shape': (0, 3)",
            "True, 'shape': (3,)",
        ],
        ", }": ["}", "}\r\n", "} # end", "}" + " " * 9000 + "\n"],
        PLAIN: [f" {PLAIN}", f"\n{PLAIN}", f"({PLAIN})", PLAIN.replace(" ", "")],
    }
    for old, news in forms.items():
        for new in news:
            check_loads(xp, path, changed(old, new))
    check_loads(xp, path, saved(np.arange(3)) + saved(np.arange(9.0)))


def test_a_changed_byte_is_never_misread(xp, path):
    loaded = 0
    for place in range(len(PLAIN)):
        for new in ["", *" 0,)'#\0"]:
            content = with_header(PLAIN[:place] + new + PLAIN[place + 1 :] + "\n")
            loaded += check_agrees(xp, path, content)
    assert loaded > len(PLAIN) // 2


def test_every_truncation(xp, path):
    whole = saved(np.arange(3, dtype="i2"))
    for length in range(1, len(whole)):
        put(path, whole[:length])
        with pytest.raises(OSError, match="it is truncated"):
            xp.load(path)


GOOD = saved(np.arange(6.0))
REFUSALS = [
    ("it is empty", b""),
    ("needs 48 bytes, and it has 47", GOOD[:-1]),
    ("pickled Python objects", saved(np.array([{}, None]))),
    ("a Python pickle", pickle.dumps(np.arange(3))),
    ("structured", saved(np.zeros(2, [("a", "i4"), ("b", "f8", 2)]), (1, 0))),
    ("structured", saved(np.zeros(2, [("π", "i4")]), (3, 0))),
    ("structured", changed("'<i2'", "('<i2', (2,))")),
    ("structured", changed("<i2", "i2,i2")),
    ("strings ('<U2')", saved(np.array(["ab"]))),
    ("strings ('|S2')", saved(np.array([b"ab"]))),
    ("dates or durations ('<M8[D]')", saved(np.array(["2000-01-01"], "M8[D]"))),
    ("dates or durations", saved(np.zeros(1, "m8[ns]"))),
    ("dates or durations", changed("<i2", "datetime64[ns]")),
    ("holds long doubles", saved(np.zeros(1, np.longdouble))),
    ("complex long doubles", saved(np.zeros(1, np.clongdouble))),
    ("raw records", saved(np.zeros(1, "V2"))),
    ("17 dimensions", saved(np.zeros([1] * 17))),
    (".npz", written(np.savez, np.arange(3))),
    (".npz", written(np.savez_compressed, np.arange(3))),
    (".npz", written(np.savez)),
    ("CSV", written(np.savetxt, np.eye(2), delimiter=",")),
    ("CSV", b"1"),
    *(("CSV", "é;y\r\n1,5;2\r\n".encode(code)) for code in ("utf-8-sig", "utf-16", "cp1252")),
    ("gzip", gzip.compress(GOOD)),
    ("bzip2", bz2.compress(GOOD)),
    ("xz", lzma.compress(GOOD)),
    ("Git LFS", b"version https://git-lfs.github.com/spec/v1\n"),
    ("lacks the header", np.arange(6.0).tobytes()),
    ("line ends were converted", GOOD.replace(b"\n", b"\r\n")),
    ("recoded", GOOD.decode("latin1").encode()),
    ("recoded", GOOD.decode(errors="replace").encode()),
    ("version is 4.0", GOOD.replace(b"Y\1", b"Y\4")),
    ("needs 144115188075855872 bytes", changed("2, 3", f"{2**28}, {2**28}")),
    ("too large for an array", changed("2, 3", f"{2**32}, {2**32}")),
    ("too large for an array", changed("2, 3", f"0, {2**62}, 4")),
    ("too large for 64 bits", changed("2, 3", f"{2**64 + 2}, 3")),
    ("negative extent", changed("2, 3", "-2, -3")),
    ("not a tuple of integers", changed("2, 3", "6")),
    ("cannot be read from", changed("2, 3", "010,")),
    ("cannot be read from", changed("2, 3", "(" * 500_000)),
    ("neither True nor False", changed("False", "0")),
    ("lacks the key fortran_order", changed("'fortran_order': False,", "")),
    ("unknown key order", changed("fortran_order", "order")),
    ("descr is not the name of a type", changed("<i2", "<i" + "0" * 28 + "22")),
    ("ends too soon", with_header("")),
    ("claims a length of 4.0 GiB", b"\x93NUMPY\2\0\xff\xff\xff\xff"),
]


@pytest.mark.parametrize(("cause", "content"), REFUSALS, ids=[cause for cause, _ in REFUSALS])
def test_a_refusal_names_its_cause(xp, path, cause, content):
    path.write_bytes(content)
    with pytest.raises(OSError, match=f"x.npy: .*{re.escape(cause)}"):
        xp.load(path)


def test_an_odd_path_does_not_hide_the_cause(xp, tmp_path):
    folder = tmp_path.joinpath(*["é" * 100] * 4, os.fsdecode(b"\xff"))
    folder.mkdir(parents=True)
    with pytest.raises(OSError, match="é/.*: Is a directory"):
        xp.load(folder)


def test_arrayctl_puts_the_same(xp, daemon, path):
    for array in [sample(">c8", (700, 500)).T, sample(">i4", ()), sample("<f2", (0, 3)).T]:
        np.save(path, array)
        daemon.arrayctl("put", str(path), "as-saved")
        daemon.arrayctl("get", "as-saved", str(path))
        daemon.arrayctl("rm", "as-saved")
        assert_same_bits(np.load(path), array)

    path.write_bytes(gzip.compress(GOOD))
    command = [daemon.build / "bin/arrayctl", "put", path, "as-saved"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "x.npy: it is compressed with gzip" in done.stderr
    assert "as-saved" not in daemon.arrayctl("ls")


@pytest.mark.parametrize("rows", [3, 700])
def test_a_pipe_loads_or_is_found_short(xp, path, rows):
    array = sample(">f8", (rows, 500)).T
    os.mkfifo(path)

    def load(content):
        writer = threading.Thread(target=path.write_bytes, args=[content])
        writer.start()
        try:
            return np.asarray(xp.load(path))
        finally:
            writer.join()

    assert_same_bits(load(saved(array)), array)
    with pytest.raises(OSError, match="truncated within its data"):
        load(saved(array)[:-1])


def test_a_file_larger_than_the_clients_memory_streams(xp, path):
    np.lib.format.open_memmap(path, "w+", ">i4", (4096, 8192), fortran_order=True)[5, 7] = 9
    program = """if True:
        import re, sys, arrayd as xp
        x = xp.load(sys.argv[1])
        peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
        print(int(x[5, 7]), int(x.sum()), int(peak) * 1024)"""
    output = subprocess.check_output([sys.executable, "-c", program, path], timeout=120)
    element, total, peak = map(int, output.split())
    assert (element, total) == (9, 9)
    assert peak < path.stat().st_size / 2
