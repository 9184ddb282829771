"""A TCP proxy on loopback that stands for a slow and unreliable network.

It runs on threads of the process that makes it, so a client in that process must release the GIL
while it waits.
"""

import math
import queue
import socket
import struct
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

Direction = Literal["up", "down"]  # up is from the client to the server
SILENCE_SECONDS = 0.2  # a client that sends nothing for this long is taken to be waiting


@dataclass
class Waits:
    count: int = 0


class Link:
    """One connection through the proxy."""

    def __init__(self, proxy: "Proxy", client: socket.socket, server: socket.socket) -> None:
        self.proxy = proxy
        self.ends = (client, server)
        self.left: dict[Direction, float] = {"up": math.inf, "down": math.inf}
        self.is_cut = False
        self.is_stranded = False
        self.client_spoke = time.monotonic()
        self.answered = 0.0  # what `client_spoke` was when a wait was last counted

    def run(self) -> None:
        client, server = self.ends
        routes: list[tuple[Direction, socket.socket, socket.socket]]
        routes = [("up", client, server), ("down", server, client)]
        threads = []
        for direction, source, target in routes:
            line: queue.Queue[tuple[float, bytes]] = queue.Queue(256)
            threads.append(threading.Thread(target=self.take, args=(direction, source, line)))
            threads.append(threading.Thread(target=self.give, args=(direction, target, line)))
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        for end in self.ends:
            end.close()

    def take(
        self, direction: Direction, source: socket.socket, line: queue.Queue[tuple[float, bytes]]
    ) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 18):
                if direction == "up":
                    self.client_spoke = time.monotonic()
                line.put((time.monotonic() + self.proxy.round_trip / 2, data))
        line.put((time.monotonic() + self.proxy.round_trip / 2, b""))

    def give(
        self, direction: Direction, target: socket.socket, line: queue.Queue[tuple[float, bytes]]
    ) -> None:
        while True:
            due, data = line.get()
            if (early := due - time.monotonic()) > 0:
                time.sleep(early)
            self.proxy.flowing.wait()
            if not data:
                break
            if direction == "down":
                self.hold_for_silence()
            with suppress(OSError):
                self.forward(direction, target, data)
        if not self.is_stranded:
            with suppress(OSError):
                target.shutdown(socket.SHUT_WR)

    def hold_for_silence(self) -> None:
        while (waits := self.proxy.waits) and (spoke := self.client_spoke) != self.answered:
            if (early := spoke + SILENCE_SECONDS - time.monotonic()) > 0:
                time.sleep(early)
            else:
                waits.count += 1
                self.answered = spoke

    def forward(self, direction: Direction, target: socket.socket, data: bytes) -> None:
        if self.is_cut:
            return
        passed = data[: int(min(len(data), self.left[direction]))]
        self.left[direction] -= len(passed)
        self.proxy.passed[direction] += len(passed)
        target.sendall(passed)
        if len(passed) < len(data):
            self.proxy.cuts_made += 1
            self.cut(self.ends)

    def cut(self, ends: Iterable[socket.socket]) -> None:
        self.is_cut = True
        for end in ends:
            with suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                end.shutdown(socket.SHUT_RDWR)


class Proxy:
    """Leads `address` to `target`, which is like tcp://127.0.0.1:7000 with any scheme.

    `round_trip` adds so many seconds, half each way. Each new connection takes the next of `cuts`,
    and ends in place of passing more than so many bytes in that direction. Both may be changed.
    """

    def __init__(
        self, target: str, round_trip: float = 0, cuts: Iterable[tuple[Direction, int]] = ()
    ) -> None:
        self.target = target
        self.round_trip = round_trip
        self.cuts = iter(cuts)
        self.cuts_made = 0
        self.passed: dict[Direction, int] = {"up": 0, "down": 0}
        self.links: list[Link] = []
        self.threads: list[threading.Thread] = []
        self.waits: Waits | None = None
        self.flowing = threading.Event()
        self.flowing.set()
        self.port = 0
        self.listen()
        self.address = f"{target.rpartition(':')[0]}:{self.port}"

    def __enter__(self) -> "Proxy":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_listening()
        self.cut()
        for thread in self.threads:
            thread.join()

    def listen(self) -> None:
        self.listener = socket.create_server(("127.0.0.1", self.port))
        self.port = self.listener.getsockname()[1]
        self.acceptor = threading.Thread(target=self.accept, daemon=True)
        self.acceptor.start()

    def stop_listening(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.acceptor.join()
        self.listener.close()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                self.join_to_target(self.listener.accept()[0])

    def join_to_target(self, client: socket.socket) -> None:
        try:
            server = socket.create_connection(("127.0.0.1", urlsplit(self.target).port))
        except OSError:
            client.close()
            return
        link = Link(self, client, server)
        for end in link.ends:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if cut := next(self.cuts, None):
            link.left[cut[0]] = cut[1]
        self.links.append(link)
        self.threads.append(threading.Thread(target=link.run, daemon=True))
        self.threads[-1].start()

    def cut(self) -> None:
        """Ends every connection now. What is on its way is lost."""
        for link in self.links:
            link.cut(link.ends)

    def cut_after(self, direction: Direction, count: int) -> None:
        """Ends the latest connection in place of passing more than so many further bytes."""
        self.links[-1].left[direction] = count

    def strand(self) -> None:
        """Ends the latest connection for its client. The server's end stays open and silent."""
        link = self.links[-1]
        link.is_stranded = True
        link.cut(link.ends[:1])

    @contextmanager
    def stalled(self) -> Iterator[None]:
        """Nothing passes meanwhile, on old connections or new ones."""
        self.flowing.clear()
        try:
            yield
        finally:
            self.flowing.set()

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """New connections are refused meanwhile."""
        self.stop_listening()
        try:
            yield
        finally:
            self.listen()

    @contextmanager
    def counting_waits(self) -> Iterator[Waits]:
        """Holds back the server's bytes until the client falls silent, and counts how often."""
        self.waits = waits = Waits()
        try:
            yield waits
        finally:
            self.waits = None
