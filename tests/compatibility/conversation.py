"""Holds a recorded conversation again, and compares the replies by meaning.

A line of the file is [session, message] or [session, message, reply], in JSON. With a null message
it only listens, and a null reply is a hang-up. In a reply, a map may gain keys, and these stand for
more than one value:

    {"$type": "int"}                          any value of that type
    {"$least": 16}                            that number or more
    {"$includes": [...]}                      a list with a match for each of these
    {"$array": HEX, "dtype": ...}             those elements, floats to within rounding
    {"$array": ..., "unsigned": true}         the same magnitudes

In a message, {"$bytes": HEX} is bin and {"$session": NAME} is that session's number.
"""

from contextlib import ExitStack

import numpy as np
from wire import Wire


def same_elements(pattern, data):
    recorded = bytes.fromhex(pattern["$array"])
    if not isinstance(data, bytes) or len(data) != len(recorded):
        return False
    old, new = (np.frombuffer(x, pattern["dtype"]) for x in (recorded, data))
    if old.dtype.kind not in "fc":
        return data == recorded
    if pattern.get("unsigned"):
        old, new = abs(old), abs(new)
    return np.allclose(new, old, rtol=1e-4, atol=1e-5, equal_nan=True)


def matches(pattern, value):
    match pattern:
        case {"$type": name}:
            return type(value).__name__ == name
        case {"$least": least}:
            return isinstance(value, int) and value >= least
        case {"$includes": items}:
            return isinstance(value, list) and all(
                item in value or any(matches(item, x) for x in value) for item in items
            )
        case {"$array": _}:
            return same_elements(pattern, value)
        case dict():
            return isinstance(value, dict) and all(
                key in value and matches(item, value[key]) for key, item in pattern.items()
            )
        case list():
            return (
                isinstance(value, list)
                and len(value) == len(pattern)
                and all(map(matches, pattern, value))
            )
    return type(value) is type(pattern) and value == pattern


class Sessions(ExitStack):
    """Opens each session when it is first named."""

    def __init__(self, address):
        super().__init__()
        self.address, self.wires, self.numbers = address, {}, {}

    def decode(self, value):
        match value:
            case {"$bytes": digits}:
                return bytes.fromhex(digits)
            case {"$session": name}:
                return self.numbers[name]
            case dict():
                return {key: self.decode(item) for key, item in value.items()}
            case list():
                return [self.decode(item) for item in value]
        return value

    def send(self, name, message):
        if name not in self.wires:
            self.wires[name] = self.enter_context(Wire(self.address))
        if message is not None:
            self.wires[name].send(self.decode(message))

    def receive(self, name):
        while (reply := self.wires[name].receive()) and reply[:2] == [2, "ack"]:
            pass
        match reply:
            case [1, _, None, {"session": number}]:
                self.numbers[name] = number
        return reply


def replay(lines, address):
    """Describes each reply that differs."""
    with Sessions(address) as sessions:
        for number, (name, message, *expected) in enumerate(lines, 1):
            sessions.send(name, message)
            if expected and not matches(expected[0], reply := sessions.receive(name)):
                yield f"line {number}: {message} got {reply} instead of {expected[0]}"
