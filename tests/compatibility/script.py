"""What a new release's recorded conversation says, and which parts of the replies are promised."""

import itertools
import math

import calls
import numpy as np
from conversation import Sessions

RESULT = 20  # the first handle that is free for results
KEY = {"$bytes": "5a" * 32}
SNAPSHOT_KEY = {"$bytes": "a5" * 16}
LASTING_KEYS = {"version", "code", "name", "default_device", "window", "draining"}
LASTING_KEYS |= {"shape", "dtype", "device", "writable", "public", "file", "received"}


def outline(value, key=None):
    """Keeps the keys and types of a reply, and the values that do not depend on the run."""
    if key == "methods":
        return {"$includes": value}
    if key == "limits":
        return {name: {"$least": limit} for name, limit in value.items()}
    if isinstance(value, dict):
        return {name: outline(item, name) for name, item in value.items()}
    if value is None or key in LASTING_KEYS:
        return value
    if isinstance(value, list):
        return {"$includes": [outline(item) for item in value[:1]]}
    return {"$type": type(value).__name__}


class Recorder(Sessions):
    def __init__(self, address):
        super().__init__(address)
        self.lines, self.ids, self.session = [], itertools.count(1), "main"

    def notify(self, method, *parameters):
        message = [2, method, list(parameters)]
        self.send(self.session, message)
        self.lines.append([self.session, message])

    def ask(self, method, *parameters, keep=outline, fails=None):
        message = [0, next(self.ids), method, list(parameters)]
        self.send(self.session, message)
        kind, number, error, result = self.receive(self.session)
        if (error and error["code"]) != fails:
            raise ValueError(f"{message} after {self.lines[-1:]} gave {error}, not {fails}")
        reply = [kind, number, outline(error), None if error else keep(result)]
        self.lines.append([self.session, message, reply])
        return result

    def listen(self):
        match reply := self.receive(self.session):
            case [2, "error", [error]]:
                reply = [2, "error", [outline(error)]]
            case [1, number, None, result]:
                reply = [1, number, None, outline(result)]
        self.lines.append([self.session, None, reply])

    def hello(self, session, fails=None, **options):
        self.session = session
        keep = outline if session == "main" else lambda result: outline(brief(result))
        return self.ask("hello", {"version": 1, **options}, keep=keep, fails=fails)

    def show(self, handle, **marks):
        array = self.ask("describe", handle)
        length = math.prod(array["shape"]) * np.dtype(array["dtype"]).itemsize
        marks["dtype"] = array["dtype"]
        self.ask("read", handle, 0, length, keep=lambda data: {"$array": data.hex(), **marks})


def brief(hello):
    return {key: hello[key] for key in ("version", "session", "received") if key in hello}


def operate(r, method, parameters):
    results = list(range(RESULT, RESULT + calls.RESULT_COUNTS.get(method, 1)))
    if method in calls.WRITES:
        r.notify("copy", results, parameters[0])
        parameters = [RESULT, *parameters[1:]]
    if method in calls.SIZED_CALLS:
        r.ask(method, results, *parameters, keep=int)
    else:
        r.notify(method, results, *parameters)
    for result in results:
        r.show(result, **({"unsigned": True} if method in calls.FREE_SIGNS else {}))


def guess(r, method):
    start = len(r.lines)
    for parameters in calls.GUESSES:
        try:
            return operate(r, method, parameters)
        except ValueError:
            del r.lines[start:]
    raise SystemExit(f"`{method}` is not in the conversation: add it to calls.py or script.py")


def transfers(r):
    for handle, x in enumerate(calls.ARRAYS, 1):
        r.notify("asarray", [handle], {"$bytes": x.tobytes().hex()}, list(x.shape), x.dtype.name)
    r.ask("window")
    r.ask("reserve", [RESULT], [3], "int16", "cpu")
    r.ask("write", RESULT, 0, {"$bytes": "0100feff"})
    r.ask("read", calls.INTEGERS, 0, 4, 64)
    r.ask("write", RESULT, 4, [64, 2])
    r.ask("eval", [RESULT, calls.REALS])
    r.notify("rest", [])
    r.ask("slate")
    r.notify("watch", [], False)
    r.show(RESULT)
    r.ask("cancel", 1)
    r.notify("release", [], [RESULT])
    r.ask("describe", RESULT, fails="handle")


def mistakes(r):
    for code, method, parameters in calls.MISTAKES:
        r.notify(method, [RESULT], *parameters)
        r.notify("negative", [RESULT + 1], RESULT)
        r.ask("eval", [RESULT + 1], fails=code)
    r.notify("zeros", [RESULT], [2, 2])
    r.notify("inv", [RESULT + 1], RESULT)
    r.ask("read", RESULT + 1, 0, 32, fails="linalg")
    r.ask("no_such_request", fails="unsupported")
    r.session = "rude"
    r.notify("copy", [1], 2)
    r.listen()
    r.listen()


def names_and_administration(r):
    r.session = "main"
    r.ask("publish", "wide", calls.WIDE, True, True)
    r.ask("attach", [RESULT], "wide", "cpu")
    r.show(RESULT)
    r.ask("published")
    r.ask("unpublish", "wide")
    r.ask("attach", [RESULT], "wide", fails="missing")
    r.ask("device_status", "cpu")
    r.ask("status")
    r.hello("control", control=True, command="compatibility")
    r.ask("describe", 1, fails="denied")
    r.ask("token_add", "ada")
    r.ask("token_list")
    r.ask("token_revoke", "ada")
    r.ask("gc")
    r.ask("drain", True)
    r.hello("late", fails="denied")
    r.session = "control"
    r.ask("drain", False)


def fork_and_resumption(r):
    r.session = "main"
    r.notify("snapshot", [], SNAPSHOT_KEY)
    r.hello("child", inherit=[{"$session": "main"}, SNAPSHOT_KEY])
    r.show(calls.REALS)
    r.session = "main"
    r.ask("kill", {"$session": "child"}, keep=int)
    r.session = "child"
    r.listen()

    r.hello("stranger", key=KEY, resume=0, fails="missing")
    r.hello("remote", key=KEY)
    r.hello("resumed", key=KEY, resume=0)
    r.listen()  # the answer to the first hello, once more
    r.lines[-1][2][3] = brief(r.lines[-1][2][3])
    r.notify("ack", [], 1)
    r.notify("goodbye", [])
    r.listen()


def converse(address):
    with Recorder(address) as r:
        methods = r.hello("main")["methods"]
        for part in transfers, mistakes, names_and_administration, fork_and_resumption:
            part(r)
        r.session = "main"
        for method, parameters in (calls.CALLS | calls.SIZED_CALLS).items():
            operate(r, method, parameters)
        said = {message[-2] for _, message, *_ in r.lines if message}
        for method in methods:
            if method not in said:
                guess(r, method)
        return r.lines
