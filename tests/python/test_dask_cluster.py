"""Workers with a small daemon each, and a scheduler with none. All are processes, on loopback.

The tests share the cluster and run in order: the last ones kill parts of it.
"""

import contextlib
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
from local_daemon import local_daemon

from arrayd.dask import Plugin

LIMIT = 16 << 20
VALUES = np.random.default_rng(0).standard_normal((40 * 1024, 64))  # 20 MiB
CHUNKS = (2048, 64)
SECONDS = 60
LOCAL = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0".split()


def wait_for(condition):
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster:
    def __init__(self, stack, build, device, folder):
        self.stack, self.folder = stack, folder
        self.environment = {
            **os.environ,
            "ARRAYD_ADDRESS": f"unix:{folder}/none",
            "DASK_TEMPORARY_DIRECTORY": str(folder),
            "DASK_DISTRIBUTED__P2P__COMM__BUFFER": "1MiB",
            "DASK_DISTRIBUTED__P2P__STORAGE__BUFFER": "1MiB",
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            "OPENBLAS_NUM_THREADS": "1",
        }
        flags = ["--memory-limit", str(LIMIT), "--spill-limit", "0"]
        self.daemons = {
            name: stack.enter_context(local_daemon(build, [device], flags)) for name in "abc"
        }
        self.contact = ["--scheduler-file", f"{folder}/contact"]
        self.start("scheduler", "scheduler", "--port", "0")
        self.workers = {}
        self.add_worker("a")
        self.add_worker("b")
        self.client = distributed.Client(scheduler_file=self.contact[1], timeout=SECONDS)
        stack.enter_context(self.client)
        self.client.wait_for_workers(2, SECONDS)
        addresses = {name: daemon.address for name, daemon in self.daemons.items()}
        self.plugin = Plugin(addresses, lambda worker: device)
        self.client.register_plugin(self.plugin)

    def start(self, name, role, *flags):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOCAL, *self.contact]
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([*command, *flags], env=self.environment, stderr=log)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_worker(self, name, nanny="--no-nanny"):
        flags = f"{nanny} --nthreads 1 --memory-limit 2GiB --name".split()
        self.workers[name] = self.start(name, "worker", *flags, name)

    def holders(self, x):
        """The names of the workers that hold the chunks, once all are made."""
        distributed.wait(x, SECONDS)
        workers = self.client.scheduler_info()["workers"]
        return {workers[a]["name"] for found in self.client.who_has(x).values() for a in found}


@pytest.fixture(scope="module")
def cluster(xp, build, device, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(stack, build, device, tmp_path_factory.mktemp("cluster"))


@pytest.fixture(scope="module")
def x(cluster):
    path = cluster.folder / "values.npy"
    np.save(path, VALUES)

    def read(block_info):
        return np.load(path, "r")[slice(*block_info[None]["array-location"][0])]

    chunks = da.core.normalize_chunks(CHUNKS, VALUES.shape)
    return da.map_blocks(read, chunks=chunks, meta=VALUES[:0]).to_backend("arrayd")


def check(expected, *arrays):
    """The workers download each chunk, which only one of ours can do."""
    hosts = [y.map_blocks(lambda chunk: chunk.get(), meta=np.empty(0, y.dtype)) for y in arrays]
    futures = distributed.get_client().compute(hosts)
    got = [future.result(SECONDS) for future in futures]
    if callable(expected):
        return expected(*got)
    np.testing.assert_allclose(*got, expected, 1e-9, 1e-9, strict=True)


def test_the_array_fits_no_daemon_but_lies_in_both(cluster, x):
    with pytest.raises(MemoryError, match="out of memory"):
        x.rechunk(-1).persist().sum().compute()
    held = x.persist()
    assert cluster.holders(held) == {"a", "b"}
    used = cluster.client.run(lambda: sys.modules["arrayd"].memory_info()[::4])
    assert all(limit == LIMIT and 1 << 20 <= size <= LIMIT for size, limit in used.values())
    assert sum(cluster.client.run(lambda dask_worker: len(dask_worker.data.slow)).values()) > 0
    check(VALUES, held)


def test_elementwise(x):
    check(np.exp(-VALUES * VALUES) + np.tanh(VALUES), da.exp(-x * x) + da.tanh(x))


def test_reductions(xp, x):
    def reduced(y):
        return y.sum(), y.mean(0), y.std(0), y.max(1), y.argmin(0), y.cumsum(0)[-1]

    for got, expected in zip(dask.compute(*reduced(x)), reduced(VALUES), strict=True):
        assert type(got) is xp.Array
        np.testing.assert_allclose(got.get(), expected, 1e-9, strict=True)


def test_map_overlap(x):
    def smooth(y):
        return np.roll(y, 1, 0) + y + np.roll(y, -1, 0)

    check(smooth(VALUES), x.map_overlap(smooth, {0: 1}, boundary="periodic"))


@pytest.mark.parametrize("method, rows", [("tasks", 8192), ("p2p", 8192), ("p2p", 40960)])
def test_rechunk(x, method, rows):
    """Dask sends small parts in another way than large ones."""
    with dask.config.set({"array.chunk-size": "1MiB"}):  # it would first merge up to 128 MiB
        y = x.rechunk((rows, 2**17 // rows), method=method)
    check(VALUES, y)


def test_matmul(x):
    check(VALUES @ (VALUES.T @ VALUES / len(VALUES)), x @ (x.T @ x / len(VALUES)))


def test_tall_svd(x):
    def compare(u, s, vt):
        np.testing.assert_allclose(s, np.linalg.svdvals(VALUES), 1e-9)
        np.testing.assert_allclose(u * s @ vt, VALUES, atol=1e-9)
        np.testing.assert_allclose(u.T @ u, np.eye(64), atol=1e-9)

    check(compare, *da.linalg.svd(x))


def test_the_scheduler_passes_arrays_on(xp, x):
    row = xp.asarray(VALUES[0])
    check(VALUES[:9] * VALUES[0], x[:9] * row)


def test_a_late_error_fails_its_own_task(cluster):
    def pick():
        xp = sys.modules["arrayd"]
        return xp.ones(3)[xp.arange(5)]

    error = cluster.client.submit(pick).exception(SECONDS)
    assert isinstance(error, IndexError)


def test_bad_choices_are_refused(cluster):
    with pytest.raises(TypeError, match="token"):
        Plugin(token="adt_0")
    with pytest.raises(ValueError, match="no device is given for worker"):
        cluster.client.register_plugin(Plugin(device={"z": "cpu"}))
    with pytest.raises(ValueError, match="cuda:99"):
        cluster.client.register_plugin(Plugin(device="cuda:99"))
    cluster.client.register_plugin(cluster.plugin)


def test_the_manuals_sample_on_a_client_with_no_daemon(cluster):
    page = (Path(__file__).parents[2] / "docs/dask.md").read_text()
    command = [sys.executable, "-c", re.search("```python\n(.*?)```", page, re.S)[1]]
    address = {"DASK_SCHEDULER_ADDRESS": cluster.client.scheduler.address}
    text = subprocess.check_output(command, env=cluster.environment | address, timeout=SECONDS)
    assert text.decode().strip() == str(np.ones(16))
    cluster.client.register_plugin(cluster.plugin)


def survives(cluster, x, victim, kill):
    """The victim holds chunks, and is in the middle of a task, when it is killed."""
    reached, killed = (cluster.folder / f"{victim}.{event}" for event in ("reached", "killed"))

    def stall(chunk):
        if distributed.get_worker().name == victim:
            reached.touch()
        while not killed.exists():
            time.sleep(0.02)
        return chunk + 1

    held = x.persist()
    assert victim in cluster.holders(held)
    y = held.map_blocks(stall, meta=x._meta)
    product = (y.T @ y).persist()
    wait_for(reached.exists)
    kill()
    killed.touch()
    check((VALUES + 1).T @ (VALUES + 1), product)
    assert cluster.holders(held) == {"a"}


def test_a_worker_is_killed_with_its_daemon(cluster, x):
    def kill():
        cluster.workers["b"].kill()
        cluster.daemons["b"].kill()

    survives(cluster, x, "b", kill)


def test_a_worker_that_joined_later_loses_its_daemon(cluster, x):
    cluster.add_worker("c", "--nanny")
    wait_for(lambda: "Registered to" in (cluster.folder / "c.log").read_text())
    survives(cluster, x.map_blocks(np.positive), "c", cluster.daemons["c"].kill)
    wait_for(lambda: "Restarting worker" in (cluster.folder / "c.log").read_text())
    assert "its arrayd daemon is lost" in (cluster.folder / "c.log").read_text()
