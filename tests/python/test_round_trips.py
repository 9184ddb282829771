"""How often a client waits for a distant daemon, counted by a proxy between them."""

import sys
from pathlib import Path

import numpy as np
import pytest
from local_daemon import local_daemon
from proxy import Proxy

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from programs import LEAST_SCALE, PROGRAMS, make  # noqa: E402

MIB = 2**20


@pytest.fixture(scope="module")
def far_daemon(build, device):
    with local_daemon(build, [device], ["--user-quota", "200M"]) as daemon:
        yield daemon, daemon.arrayctl("token", "add", "far").strip()


@pytest.fixture
def proxy(xp, far_daemon):
    daemon, token = far_daemon
    with Proxy(daemon.tcp_address) as started:
        xp.connect(started.address, token=token)
        yield started
        xp.connect()


@pytest.mark.parametrize("operations", [1_000, 20_000])
def test_operations_and_a_read_wait_once(xp, proxy, operations):
    with proxy.counting_waits() as waits:
        x = xp.arange(4)
        for _ in range(operations):
            x = x + 1
        assert x.tolist() == list(range(operations, operations + 4))
    assert waits.count == 1


def test_large_uploads_and_a_read_wait_once(xp, proxy):
    hosts = [np.arange(size * MIB // 8 + 1) for size in (1, 6, 2, 3)]
    with proxy.counting_waits() as waits:
        total = sum(xp.asarray(host).sum() for host in hosts)
        assert int(total) == sum(host.sum() for host in hosts)
    assert waits.count == 1


@pytest.mark.parametrize("index", [(3, 4), np.s_[::-2, 1], ([5, 0, 5], [1, 2, 3]), ...], ids=str)
def test_an_index_and_a_read_wait_once(xp, proxy, index):
    host = np.arange(12 * MIB // 8).reshape(-1, 1024)
    with proxy.counting_waits() as waits:
        assert np.array_equal(xp.arange(host.size).reshape(host.shape)[index].get(), host[index])
    assert waits.count == 1


def samples(module):
    x = module.arange(3 * MIB // 8).reshape(-1, 512)
    return [x + 1, x[:0], x.T, x, x > 7, x.sum(), x, *(x[i] * 0.5 for i in range(300))]


def check_fetch(xp):
    for found, expected in zip(xp.fetch(*samples(xp)), samples(np), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_fetch_waits_once(xp, proxy):
    with proxy.counting_waits() as waits:
        check_fetch(xp)
    assert waits.count == 1


def test_fetch_nearby_and_its_failures(xp):
    check_fetch(xp)
    assert xp.fetch() == ()
    x = xp.arange(5)
    vast = xp.broadcast_to(x, (10**13, 5)) + 1
    assert [row.tolist() for row in xp.fetch(vast[0], vast[-1])] == [[1, 2, 3, 4, 5]] * 2
    with pytest.raises(IndexError):
        xp.fetch(x, x[x + 1], x + 1)
    with pytest.raises(TypeError, match="arrayd arrays"):
        xp.fetch(x, np.arange(5))
    xp.connect()
    with pytest.raises(ValueError, match="different sessions"):
        xp.fetch(x, xp.arange(5))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if not make(name, 0).watch])
def test_a_workload_that_reads_once(xp, proxy, name):
    job = make(name, LEAST_SCALE)
    with proxy.counting_waits() as waits:
        state = tuple(map(xp.asarray, job.state))
        for _ in range(job.steps):
            state = job.step(xp, *state)
        xp.fetch(*state[: job.outputs])
    assert waits.count == (2 if name == "pca" else 1)  # eigvalsh waits, in case it must raise


def test_a_refused_upload_fails_its_readers_or_stops_early(xp, proxy):
    with pytest.raises(MemoryError, match="quota"):
        xp.asarray(np.zeros(300 * MIB, np.uint8))
    assert proxy.passed["up"] < 70 * MIB  # it tries again after collecting garbage

    held = xp.ones(195 * MIB, dtype=xp.uint8)
    xp.eval(held)
    host = np.ones(8 * MIB, np.uint8)
    refused = xp.asarray(host)
    del held
    with pytest.raises(MemoryError, match="an upload needs 8.0 MiB"):
        int((refused + 1).sum())
    assert int(xp.asarray(host).sum()) == host.size
