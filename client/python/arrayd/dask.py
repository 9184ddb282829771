"""The worker plugin for `dask.distributed`: `client.register_plugin(arrayd.dask.Plugin())`.

Arrays work as chunks without this module. It needs the extra `arrayd[dask]`.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any, TypeAlias

from dask import config
from dask.utils import parse_bytes
from distributed import Worker, WorkerPlugin
from distributed.comm.addressing import get_address_host
from distributed.spill import SpillBuffer

import arrayd as xp

from . import _core, _dask

__all__ = ["Plugin"]

Choice: TypeAlias = str | Mapping[Any, str] | Callable[[Worker], str | None] | None

PROBE_SECONDS = 1.0
JOIN_SECONDS = 10.0  # enough for a service manager to restart a daemon

logger = logging.getLogger("distributed.worker")
closing: list[asyncio.Future[Any]] = []  # the loop holds its tasks weakly
chosen_address: str | None = None  # that of this process's session, if a plugin opened it


def chosen(what: str, choice: Choice, worker: Worker) -> str | None:
    if callable(choice):
        return choice(worker)
    if not isinstance(choice, Mapping):
        return choice
    host = get_address_host(worker.address)
    for key in worker.name, str(worker.name), host:
        if key in choice:
            return choice[key]
    raise ValueError(
        f"no {what} is given for worker {worker.name!r} on {host}; add its name or its host"
    )


def connect(worker: Worker, address: str | None, device: str | None) -> None:
    global chosen_address
    if address is not None and address != chosen_address:
        if _core.is_connected() and len(worker.data):
            raise RuntimeError(
                f"worker {worker.name!r} holds results from before the move to {address}; "
                "register the plugin first, or call client.restart()"
            )
        os.environ["ARRAYD_ADDRESS"] = address  # after a failure, no other daemon stands in
        xp.connect(address)
        chosen_address = address
    xp.set_default_device(_core.device_name(device))


def leave(worker: Worker, reason: str, restart: bool) -> None:
    """Hangs up first, so that the others see a worker die and not its tasks or transfers fail."""
    logger.error("Closing the worker: %s", reason)
    # Queued ahead of the close that hanging up causes, which would end the nanny too.
    closing.append(
        asyncio.ensure_future(worker.close(nanny=not restart, executor_wait=False, reason=reason))
    )
    worker.batched_stream.abort()
    worker.stop()
    for comm in list(worker._comms):
        comm.abort()


def without_frames(record: logging.LogRecord) -> bool:
    """A worker keeps its log, and a traceback there would keep a failed task's arrays stored."""
    if record.exc_info:
        record.exc_text = logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info = record.getMessage(), None, None
    return True


class Watch:
    """Closes a worker whose session is lost. Its chunks are, too, and Dask then remakes them."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.loop_thread = worker, threading.current_thread()
        self.ended = threading.Event()
        self.witness = xp.zeros(1, bool)  # unlike a new array, it does not outlive the session
        xp.eval(self.witness)
        _dask.on_lost_connection.append(self.probe)
        threading.Thread(target=self.keep_probing, name="arrayd-watch", daemon=True).start()

    def keep_probing(self) -> None:
        while not self.ended.wait(PROBE_SECONDS):
            self.probe()

    def probe(self) -> None:
        """The loop takes callbacks in order, so it hangs up before it learns what failed."""
        try:
            self.witness.get()
        except ConnectionError as error:
            if threading.current_thread() is self.loop_thread:
                self.give_up(error)
            else:
                self.worker.loop.add_callback(self.give_up, error)
        except MemoryError:
            pass  # the daemon is there to say so

    def give_up(self, error: ConnectionError) -> None:
        if not self.ended.is_set():
            self.end()
            leave(self.worker, f"its arrayd daemon is lost: {error}", restart=True)

    def end(self) -> None:
        if not self.ended.is_set():
            self.ended.set()
            _dask.on_lost_connection.remove(self.probe)


class CheckedThreadPoolExecutor(Executor):
    """Fails a task whose result cannot be stored. Dask knows a pool of threads by its name."""

    def __init__(self, pool: Executor, watch: Watch) -> None:
        self.pool, self.watch = pool, watch

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        def checked() -> Any:
            failures: list[Exception] = []
            _dask.task.failures = failures
            try:
                outcome = function(*arguments, **named)
            finally:
                del _dask.task.failures
            self.watch.probe()
            if failures:
                raise failures[0]
            return outcome

        return self.pool.submit(checked)


class Plugin(WorkerPlugin):
    """Chooses each worker's daemon and device, and ties the worker's life to its daemon's.

    `address` and `device` are each a string for all workers, a mapping from workers' names or
    hosts, or a function of the worker. Without them a worker chooses as any program does. There
    is no parameter for a token, since the scheduler would see it: give each worker
    `$ARRAYD_TOKEN_FILE` or `$ARRAYD_TOKEN`.

    Dask moves results to disk once a worker holds `spill_at` bytes, such as "40GiB". By default
    that is the share `distributed.worker.memory.target` of the device's limit, or of the worker's
    if that is less.
    """

    name = "arrayd"

    def __init__(
        self, address: Choice = None, device: Choice = None, *, spill_at: int | str | None = None
    ) -> None:
        for what, choice in ("address", address), ("device", device):
            if not (isinstance(choice, str | Mapping | None) or callable(choice)):
                raise TypeError(f"{what} is a string, a mapping or a function, not {choice!r}")
        self.address, self.device = address, device
        self.spill_at = None if spill_at is None else parse_bytes(spill_at)
        if self.spill_at is not None and self.spill_at < 0:
            raise ValueError(f"spill_at is a size, and cannot be {spill_at!r}")
        self._undo: list[Callable[[], object]] = []

    async def setup(self, worker: Worker) -> None:
        """A failure reaches whoever registers the plugin. A worker that joins later just leaves."""
        is_joining = not worker.periodic_callbacks["heartbeat"].is_running()
        deadline = time.monotonic() + JOIN_SECONDS * is_joining
        while True:
            try:
                return self._start(worker)
            except Exception as error:
                self.teardown(worker)
                if isinstance(error, ConnectionError) and time.monotonic() < deadline:
                    await asyncio.sleep(PROBE_SECONDS / 4)
                    continue
                if is_joining:
                    leave(worker, f"it cannot use arrayd: {error}", restart=False)
                raise

    def teardown(self, worker: Worker) -> None:
        while self._undo:
            self._undo.pop()()

    def _start(self, worker: Worker) -> None:
        address = chosen("address", self.address, worker)
        connect(worker, address, chosen("device", self.device, worker))
        self._limit_memory(worker)
        logger.addFilter(without_frames)
        self._undo.append(partial(logger.removeFilter, without_frames))
        watch, pool = Watch(worker), worker.executors["default"]
        self._undo += [watch.end, partial(worker.executors.update, default=pool)]
        if "ThreadPoolExecutor" in str(type(pool)):
            worker.executors["default"] = CheckedThreadPoolExecutor(pool, watch)

    def _set(self, owner: object, name: str, value: float) -> None:
        self._undo.append(partial(setattr, owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def _limit_memory(self, worker: Worker) -> None:
        """Dask takes its shares of the worker's memory, but the chunks lie in the device's."""
        limit, results = xp.memory_info().bytes_limit, worker.data
        if share := config.get("distributed.worker.memory.transfer"):
            for name in "transfer_incoming_bytes_limit", "transfer_message_bytes_limit":
                self._set(worker.state, name, min(getattr(worker.state, name), share * limit))
        if not isinstance(results, SpillBuffer):
            if self.spill_at is not None:
                raise ValueError("spill_at: this worker does not spill; give it a memory_limit")
        elif self.spill_at is not None:
            self._set(results, "n", self.spill_at)
        elif share := worker.memory_manager.memory_target_fraction:
            self._set(results, "n", min(results.n, share * limit))
