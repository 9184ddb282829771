"""A whole client from docs/protocol.md, with no arrayd library: it uploads, computes and reads.

It needs the package msgpack, and ARRAYD_ADDRESS=unix:PATH, or tcp://HOST:PORT with ARRAYD_TOKEN.
"""

import array
import itertools
import os
import socket
import sys
from typing import Any

import msgpack  # type: ignore[import-untyped]

scheme, _, place = os.environ.get("ARRAYD_ADDRESS", "").partition(":")
if scheme == "unix":
    link = socket.socket(socket.AF_UNIX)
    link.connect(place)
elif scheme == "tcp":
    host, _, port = place.removeprefix("//").rpartition(":")
    link = socket.create_connection((host.strip("[]"), int(port)))
else:
    sys.exit("ARRAYD_ADDRESS must be unix:PATH or tcp://HOST:PORT")
messages = msgpack.Unpacker(link.makefile("rb", buffering=0))
ids, handles = itertools.count(1), itertools.count(1)


def request(method: str, *parameters: object) -> Any:
    """One request is open at a time, so the next message answers it or ends the session."""
    link.sendall(msgpack.packb([0, next(ids), method, parameters]))
    message = next(messages)
    error = message[2] if message[0] == 1 else message[2][0]
    if error:
        sys.exit(f"{error['code']}: {error['message']}")
    return message[3]


def operation(method: str, *parameters: object) -> int:
    result = next(handles)
    link.sendall(msgpack.packb([2, method, [[result], *parameters]]))
    return result


hello = request("hello", {"version": 1, "token": os.environ.get("ARRAYD_TOKEN")})
chunk = hello["limits"]["chunk_bytes"]

data = array.array("d", range(300_000)).tobytes()  # more than a message holds
x = next(handles)
request("reserve", [x], [100_000, 3], "float64")
for offset in range(0, len(data), chunk):
    request("write", x, offset, data[offset : offset + chunk])
weights = operation("asarray", array.array("d", [1, 10, 100]).tobytes(), [3], "float64")

sums = operation("sum", operation("multiply", operation("add", x, [0.5]), weights), [0])
print(*array.array("d", request("read", sums, 0, 3 * 8)))
