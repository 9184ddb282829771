"""The kinds of client, and the unreliable network. Each runs in a process of its own."""

import fcntl
import os
import random
import termios
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from processes import BEAT_SECONDS, pause, report
from proxy import Proxy
from wire import Wire
from work import COMPUTING, SHARING, Work

import arrayd as xp

NETWORK = -1  # its slot in the crowd


@dataclass
class Role:
    slot: int
    kind: str  # a key of KINDS
    route: str  # unix, tcp, tls, cut-tcp or cut-tls
    address: str
    token: str | None = field(repr=False)
    device: str
    ledger_bytes: int
    pause_seconds: float  # the longest between two steps
    owners: list[str] = field(repr=False)
    c_program: Path = field(repr=False)

    @property
    def forks(self):
        """A cut connection has only three seconds to come back if its session is inherited."""
        return not self.route.startswith("cut")


def sockets():
    found = set()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            found.add(os.readlink(descriptor))
    return {name for name in found if name.startswith("socket:")}


def begin_work(role, rng, ledger_bytes):
    xp.connect(role.address, token=role.token)
    xp.set_default_device(role.device)
    return Work(role.slot, rng, ledger_bytes, role.owners)


def live(role, seed, steps, ledger_bytes):
    rng = np.random.default_rng(seed)
    work, connection = begin_work(role, rng, ledger_bytes), sockets()
    for _ in range(rng.integers(10, 100)):
        if not pause(rng.uniform(0, role.pause_seconds)):
            break
        step = work.pick(*steps)
        report(role.slot, "begin")
        report(role.slot, getattr(work, step)() or step)
        if connection != sockets():
            assert role.route.startswith("cut"), "a connection that nobody cut was replaced"
            work.check_ledger()
            connection = sockets()
            report(role.slot, "resumed")
    work.check_ledger()


def python_client(role, seed):
    live(role, seed, COMPUTING + SHARING + ["fork"] * role.forks, role.ledger_bytes)


def client_with_quota(role, seed):
    live(role, seed, ["overdraw", "elementwise"], 1 << 16)


def first_client(role, seed):
    """Does everything once and alone, which makes the daemon load its libraries."""
    work = begin_work(role, np.random.default_rng(seed), role.ledger_bytes)
    for step in COMPUTING + SHARING:
        getattr(work, step)()


def c_client(role, seed):
    environment = {"ARRAYD_DEVICE": role.device, "ARRAYD_TOKEN": role.token or ""}
    numbers = role.slot, seed, role.ledger_bytes, int(role.pause_seconds * 1000), int(role.forks)
    command = [role.c_program, role.address, *map(str, numbers)]
    os.execve(role.c_program, command, os.environ | environment)


def deaf_client(role, seed):
    """Asks for more than the daemon lets a client leave unread, and reads it late or never."""
    rng, size, reads = random.Random(seed), 1 << 16, 24
    with Wire(role.address) as wire:
        wire.ask("hello", {"version": 1, "token": role.token})
        wire.notify("arange", [1], [0], [size], [1], "int32", role.device)
        for _ in range(reads):
            wire.ask("read", 1, 0, 4 * size)
        while pause(rng.uniform(1, 1 + 2 * role.pause_seconds)):
            waiting = fcntl.ioctl(wire.socket, termios.FIONREAD, bytes(4))
            if int.from_bytes(waiting, "little") > 1 << 14:  # more than the answer to hello
                break
        else:
            return
        if rng.random() < 0.5:
            report(role.slot, "never read")
            return
        assert wire.receive()[2] is None, "hello was refused"
        expected = np.arange(size, dtype=np.int32).tobytes()
        for _ in range(reads):
            error, result = wire.receive()[2:]
            assert result == expected, f"a late reader got a wrong result, with the error {error}"
        report(role.slot, "read late")


KINDS = {"python": python_client, "c": c_client, "quota": client_with_quota, "deaf": deaf_client}


def network(targets, seed):
    """Reports the proxies' addresses, and cuts each connection after 16 KiB to 4 MiB."""

    def cuts(rng):
        while True:
            yield rng.choice(["up", "down"]), int(2 ** rng.uniform(14, 22))

    with ExitStack() as stack:
        proxies = [
            stack.enter_context(Proxy(target, cuts=cuts(random.Random(f"{seed} {i}"))))
            for i, target in enumerate(targets)
        ]
        report(NETWORK, " ".join(proxy.address for proxy in proxies))
        reported, parent = 0, os.getppid()
        while pause(BEAT_SECONDS) and os.getppid() == parent:
            while reported < sum(proxy.cuts_made for proxy in proxies):
                report(NETWORK, "cut")
                reported += 1
