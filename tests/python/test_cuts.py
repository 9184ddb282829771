"""A program of in-place updates gives NumPy's result wherever its connection is cut.

ARRAYD_TEST_SEEDS runs so many times as many seeds.
"""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sshd
from local_daemon import local_daemon
from proxy import Proxy

SCALE = int(os.environ.get("ARRAYD_TEST_SEEDS", "1"))
SEEDS = {"tcp": 12, "tls": 6, "ssh": 1}
LARGE = 300_001  # int64 elements: more than two chunks


def address_of(daemon, scheme):
    return re.search(rf"listening on ({scheme}://\S+)", (daemon.folder / "log").read_text())[1]


def cuts(seed, count, handshake_bytes):
    """Offsets of every magnitude. At most two in a row can fall in the opening of a connection,
    since a first connection is tried only a few times."""
    generator = random.Random(seed)
    for i in range(count):
        offset = int(2 ** generator.uniform(0, 21.5)) - 1
        yield generator.choice(["up", "down"]), offset + (handshake_bytes if i % 3 == 2 else 0)


def program(module, seed, steps):
    """Every update changes the result if it is lost or repeated. Yields what it reads."""
    generator = np.random.default_rng(seed)
    x = module.asarray(generator.integers(0, 1000, LARGE))
    counts = module.zeros(16, dtype=module.int64)
    for _ in range(steps):
        start = int(generator.integers(LARGE - 5000))
        for i in range(int(generator.integers(200))):
            counts[i % 16 :] += 1
        x *= 3
        x[start : start + 5000] += module.asarray(generator.integers(0, 1000, 5000))
        x %= 1_000_003
        match generator.integers(5):
            case 0:
                x += module.asarray(generator.integers(0, 1000, LARGE))
            case 1:
                yield np.array(x)
            case 2:
                yield np.array(x[x % 100 == 0])
            case 3:
                yield np.array(x[start])
    yield np.array(counts)
    yield np.array(x)


@pytest.fixture(scope="module")
def far_daemon(build, device):
    with local_daemon(build, [device], ["--listen", "tls://127.0.0.1:0"]) as daemon:
        yield daemon, daemon.arrayctl("token", "add", "far").strip()


@pytest.fixture(scope="module")
def login(build, far_daemon):
    if reason := sshd.why_not():
        pytest.skip(reason)
    with sshd.sshd(build / "bin/arrayctl", far_daemon[0].address) as server:
        yield server


@pytest.mark.parametrize(
    ("scheme", "seed"), [(name, seed) for name in SEEDS for seed in range(SEEDS[name] * SCALE)]
)
def test_in_place_updates_are_exact(xp, far_daemon, request, monkeypatch, scheme, seed):
    daemon, token = far_daemon
    if scheme == "ssh":
        server = request.getfixturevalue("login")
        monkeypatch.setenv("PATH", server.path)
        target, plan = server.address, cuts(seed, 9, 8000)
    else:
        target, plan = address_of(daemon, scheme), cuts(seed, 60, 4000)
    least_cuts = 1 if scheme == "ssh" else 2
    with Proxy(target, cuts=plan) as proxy:
        xp.connect(proxy.address, token=token)
        try:
            for _ in range(4):  # with some seeds, one run ends before it has met enough cuts
                for got, wanted in zip(program(xp, seed, 12), program(np, seed, 12), strict=True):
                    np.testing.assert_array_equal(got, wanted, strict=True)
                if proxy.cuts_made >= least_cuts:
                    break
        finally:
            proxy.cuts = iter(())
            xp.connect()
        assert proxy.cuts_made >= least_cuts


@pytest.mark.parametrize(
    ("scheme", "seed"), [(name, seed) for name in ("tcp", "tls") for seed in range(SCALE)]
)
def test_threads_whose_transfers_are_cut_within_chunks(xp, far_daemon, tmp_path, scheme, seed):
    """Chunks pass between socket, job and the caller's memory without a copy."""

    def work(number):
        generator = np.random.default_rng([seed, number])
        host = generator.integers(0, 2**62, generator.integers(2**18, 2**20))
        x, file = xp.asarray(host), tmp_path / f"{number}.npy"
        for _ in range(2):
            step = int(generator.integers(2, 40))
            x += 1
            host += 1
            whole, part = xp.fetch(x, x[::step])
            assert np.array_equal(whole, host) and np.array_equal(part, host[::step])
            xp.save(file, x)
            x = xp.load(file)
        assert np.array_equal(x.get(), host)

    daemon, token = far_daemon
    generator = random.Random(seed)
    plan = [(generator.choice(["up", "down"]), generator.randrange(4000, 2**22)) for _ in range(99)]
    with Proxy(address_of(daemon, scheme), cuts=plan) as proxy:
        xp.connect(proxy.address, token=token)
        try:
            with ThreadPoolExecutor(3) as threads:
                list(threads.map(work, range(3)))
        finally:
            proxy.cuts = iter(())
            xp.connect()
        assert proxy.cuts_made >= 5


@pytest.mark.parametrize("direction", ["up", "down"])
def test_every_byte_of_a_resumption(xp, far_daemon, direction):
    daemon, token = far_daemon
    with Proxy(daemon.tcp_address) as proxy:
        xp.connect(proxy.address, token=token)
        x, offsets = xp.zeros((), dtype=xp.int64), range({"up": 220, "down": 30}[direction])
        for offset in offsets:
            proxy.cuts = iter([(direction, offset)])
            proxy.cut()
            x += 1
            assert int(x) == offset + 1
        xp.connect()
        assert proxy.cuts_made >= len(offsets) // 2


def test_an_answer_renews_the_tries_of_a_first_connection(xp, far_daemon):
    daemon, token = far_daemon
    with Proxy(daemon.tcp_address, cuts=[*[("up", 9)] * 3, None, *[("up", 9)] * 3]) as proxy:
        xp.connect(proxy.address, token=token)
        assert int(xp.arange(5).sum()) == 10 and proxy.cuts_made == 6
        xp.connect()


def test_a_link_that_never_carries_a_whole_chunk(xp, far_daemon):
    daemon, token = far_daemon
    host = np.arange(LARGE)
    with Proxy(daemon.tcp_address, cuts=[("up", 200_000)] * 10 + [("down", 200_000)] * 99) as proxy:
        xp.connect(proxy.address, token=token)
        proxy.cut()
        x = xp.asarray(host)
        assert np.array_equal(x.get(), host) and proxy.cuts_made >= 15
        xp.connect()
