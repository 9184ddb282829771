"""A session in plain MessagePack-RPC, which shares no code with the client library."""

import itertools
import socket
from typing import Any

import msgpack  # type: ignore[import-untyped]

PATIENCE_SECONDS = 120


class Wire:
    """Connects to unix:PATH or tcp://HOST:PORT, and says nothing yet."""

    def __init__(self, address: str) -> None:
        scheme, _, place = address.partition(":")
        if scheme == "unix":
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(place)
        else:
            host, _, port = place.removeprefix("//").rpartition(":")
            self.socket = socket.create_connection((host, int(port)))
        self.socket.settimeout(PATIENCE_SECONDS)
        self.messages = msgpack.Unpacker()
        self.ids = itertools.count(1)

    def __enter__(self) -> "Wire":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, message: list[Any]) -> None:
        self.socket.sendall(msgpack.packb(message))

    def notify(self, method: str, *parameters: object) -> None:
        self.send([2, method, parameters])

    def ask(self, method: str, *parameters: object) -> None:
        self.send([0, next(self.ids), method, parameters])

    def receive(self) -> Any:
        """The next message, or None once the daemon has hung up."""
        while (message := next(self.messages, None)) is None:
            if not (data := self.socket.recv(1 << 18)):
                return None
            self.messages.feed(data)
        return message
