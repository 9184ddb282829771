"""The table in docs/limits.md is the code's, and a daemon under caps on its memory and time refuses
what lies just past a limit while it serves another client. tests/daemon has the connections'."""

import fcntl
import itertools
import os
import re
import resource
import select
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import msgpack
import pytest
from local_daemon import IS_SANITIZED, local_daemon

ROOT = Path(__file__).parents[2]
SPARE_BYTES, PROCESSOR_SECONDS, PATIENCE_SECONDS = 2**29, 30, 60
UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "s": 1000}
MIB = 2**20

# A file, and an expression of its constants.
SOURCES = {
    "Dimensions": "proto/arrayd/types.h AD_MAX_DIMS",
    "Arrays that one operation takes or gives": "proto/call.h CALL_MAX_ARRAYS",
    "Handles of a session": "proto/wire.h WIRE_MAX_HANDLE",
    "Stored arrays of a user": "daemon/device/buffer.h MOST_BUFFERS_PER_ACCOUNT",
    "Stored arrays on a device": "daemon/device/slots.h SLOT_PAGE * SLOT_PAGES - 1",
    "Results that wait to be read": "daemon/graph/evaluate.c PENDING_CAP",
    "Queued jobs": "daemon/session/session.c MOST_JOBS",
    "Bytes of queued transfers": "daemon/session/session.c MOST_HOST_BYTES",
    "Unread responses": "daemon/session/session.c MOST_UNSENT_BYTES",
    "Open requests about tokens and published arrays": "daemon/session/session.c MOST_HOLDS",
    "Unconfirmed bytes of a remote session": "proto/backlog.h BACKLOG_MOST_BYTES",
    "Control sessions beyond those": "daemon/session/admission.c RESERVED_CONNECTIONS",
    "Time to say `hello`": "daemon/session/session.c HELLO_MS",
    "Network connections that have shown no token": "daemon/session/admission.c MOST_STRANGERS",
    "Time for a TLS handshake": "daemon/net/handshakes.c HANDSHAKE_MS",
    "Pending TLS handshakes": "daemon/net/handshakes.c MOST_PENDING",
    "Time to claim a snapshot": "daemon/session/snapshots.c UNCLAIMED_MS",
    "Connections for metrics": "daemon/net/http.c MOST_VISITS",
    "Time for a request for metrics": "daemon/net/http.c VISIT_MS",
    "Bytes of a request for metrics": "daemon/net/http.c REQUEST_BYTES",
    "Bytes of a session's command": "proto/wire.h WIRE_MAX_COMMAND",
    "Sessions in `status`": "daemon/session/census.c MOST_SESSIONS_SHOWN",
    "Users in `status`": "daemon/session/census.c MOST_USERS_SHOWN",
}


def stated_limits():
    row = r"^\| (.+?) \| (2\^)?([\d,]+) ?(\w*) \|"
    limits = {}
    for what, power, digits, unit in re.findall(row, (ROOT / "docs/limits.md").read_text(), re.M):
        number = int(digits.replace(",", ""))
        limits[what] = 2**number if power else number * UNITS[unit]
    return limits


LIMITS = stated_limits()


class Refused(Exception):
    pass


class Client:
    """Sends what the library would refuse to."""

    def __init__(self, daemon, **hello):
        self.daemon = daemon
        self.link = socket.socket(socket.AF_INET if "token" in hello else socket.AF_UNIX)
        self.link.settimeout(PATIENCE_SECONDS)
        if "token" in hello:
            self.link.connect(("127.0.0.1", int(daemon.tcp_address.rpartition(":")[2])))
        else:
            self.link.connect(daemon.address.removeprefix("unix:"))
        self.stream = self.link.makefile("rb", buffering=0)
        self.messages = msgpack.Unpacker(self.stream)
        self.handles = itertools.count(1)
        self.hello = self.request("hello", {"version": 1, **hello})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.link.close()

    def send(self, data):
        try:
            self.link.sendall(data)
        except BrokenPipeError:  # its reason is still there to read
            pass

    def receive(self):
        message = next(self.messages)
        if error := message[2] if message[0] == 1 else message[2][0]:
            raise Refused(error["message"])
        return message[3]

    def request(self, method, *parameters):
        self.send(msgpack.packb([0, 1, method, parameters]))
        return self.receive()

    def notify(self, method, *parameters):
        self.send(msgpack.packb([2, method, parameters]))

    def make(self, method, *parameters):
        self.notify(method, [result := next(self.handles)], *parameters)
        return result

    def check(self, method, *parameters):
        return self.request("describe", self.make(method, *parameters))

    def ones(self, *shape):
        return self.make("ones", shape, "int8")

    def sum_below(self, n):
        total = self.make("sum", self.make("arange", [0], [n], [1]))
        return int.from_bytes(self.request("read", total, 0, 8), "little")


@pytest.fixture(scope="module")
def capped(build):
    """All clients are one user, so a test that fills the quota leaves the bystander a little."""
    flags = "--cpu-threads 2 --user-quota 16M --user-host-limit 256M --host-limit 256M".split()
    with local_daemon(build, ["cpu"], flags) as daemon, Client(daemon) as bystander:
        assert bystander.sum_below(2**20) > 0
        pid = daemon.process.pid
        used = 1024 * int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        if not IS_SANITIZED:  # its allocator keeps what is freed
            resource.prlimit(pid, resource.RLIMIT_DATA, (used + SPARE_BYTES,) * 2)
        resource.prlimit(pid, resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)
        yield daemon, bystander


@pytest.fixture(scope="module", autouse=True)
def aging(build):
    """A snapshot that grows old while the other tests run. It alone holds a stored array."""
    with local_daemon(build, ["cpu"]) as daemon, Client(daemon) as parent:
        parent.request("eval", [x := parent.make("arange", [0], [1000], [1])])
        start = time.monotonic()
        take_snapshots(parent, 1)
        parent.notify("release", [], [x])
        assert parent.request("device_status")["bytes_in_use"] > 0
        yield parent, start


def message_of(client, size):
    """With a surplus key in an index, which the daemon ignores."""
    index = {"array": client.ones(1), "spare": bytes(2**16)}
    message = [2, "getitem", [[3], client.ones(2), [index]]]
    index["spare"] = bytes(2**16 + size - len(msgpack.packb(message)))
    client.send(msgpack.packb(message))
    client.request("describe", 3)


def ignored_in_release(client, items):
    """The items are in the third nested list, and the message has 6 objects besides."""
    client.notify("release", [], items)
    client.request("eval", [])


def nested(depth):
    return [nested(depth - 1)] if depth > 1 else []


def take_snapshots(client, count):
    for key in range(count):
        client.notify("snapshot", [], key.to_bytes(16))
    client.request("eval", [])


def publish_names(client, count):
    published = []
    try:
        for name in map(str, range(count)):
            client.request("publish", name, client.ones(0))
            published.append(name)
    finally:
        for name in published:
            client.request("unpublish", name)


def publish_briefly(client, name):
    client.request("publish", name, client.ones(1))
    client.request("unpublish", name)


def wait_for_the_disk(client, count):
    """Removals queue up behind the lock that daemons on one state folder share."""
    client.request("publish", "0", client.ones(1), False, True)
    with (client.daemon.folder / "state/published/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        client.send(msgpack.packb([0, 1, "unpublish", ["0"]]) * count)
        client.request("eval", [])
    for _ in range(count):
        next(client.messages)


def overfill(client, count, method, *parameters):
    """Nothing can be stored meanwhile, and afterwards all works again."""
    first = next(client.handles)
    for _ in range(count):
        last = client.make(method, *parameters)
    try:
        client.request("describe", last)
    finally:
        client.notify("release", [], list(range(first, last + 1)))
        assert client.sum_below(5) == 10


def uploads_without_room(client, size):
    client.request("reserve", [next(client.handles)], [15 * MIB], "int8")
    overfill(client, -(-size // MIB) + 1, "asarray", bytes(MIB), [MIB], "int8")


# What to do with a figure, and the words of the refusal when it is one more than the limit.
TRIALS = {
    "Dimensions": (lambda c, n: c.check("ones", [1] * n), "limit of 16"),
    "Elements of an array": (lambda c, n: c.check("ones", [0, n]), r"2\^56"),
    "Multiplications in one product": (
        lambda c, n: c.check("matmul", c.ones(2**28, 1), c.ones(1, -(-n // 2**28))),
        r"2\^56",
    ),
    "Items of an index": (
        lambda c, n: c.check("getitem", c.ones(*[1] * 16), [*[0] * 16, "...", *[None] * (n - 17)]),
        "cannot have 34 items",
    ),
    "Arrays that one operation takes or gives": (
        lambda c, n: c.check("stack", [c.ones(1)] * n),
        "limit of 16384",
    ),
    "Operands of `einsum`": (
        lambda c, n: c.check("einsum", ",".join("i" * n), [c.ones(2)] * n),
        "limit of 32",
    ),
    "Order of `diff`": (lambda c, n: c.check("diff", c.ones(2000), 0, n), "limit of 1024"),
    "Handles of a session": (
        lambda c, n: (c.notify("ones", [n], [1]), c.request("describe", n)),
        "handles from 1 to",
    ),
    "An extent of an FFT or a factorisation": (
        lambda c, n: c.check("fft", c.ones(1), n),
        r"limit of 2\^31 - 1",
    ),
    "Results that wait for memory": (
        lambda c, n: overfill(c, n + 1, "ones", [2**30]),
        "wait for room",
    ),
    "Uploads that wait for memory": (uploads_without_room, "wait for room"),
    "Bytes of a message": (message_of, "longer than the limit"),
    "Objects in a message": (lambda c, n: ignored_in_release(c, [0] * (n - 6)), "objects"),
    "Nested lists and maps": (lambda c, n: ignored_in_release(c, nested(n - 2)), "nests deeper"),
    "Array bytes in a message": (
        lambda c, n: c.check("asarray", bytes(n), [n], "int8"),
        "more than 1 MiB",
    ),
    "Bytes of a text parameter": (
        lambda c, n: c.check("einsum", "i".ljust(n), [c.ones(2)]),
        "longer than 512",
    ),
    "Unclaimed `fork` snapshots of a user": (take_snapshots, "unclaimed snapshots"),
    "Bytes of a published array's name": (lambda c, n: publish_briefly(c, "x" * n), "255 bytes"),
    "Published arrays of a user": (publish_names, "limit of 1024 published"),
    "Waiting requests about published arrays, of a user": (wait_for_the_disk, "waiting already"),
    "Characters of a token's name": (lambda c, n: c.request("token_add", "x" * n), "at most 64"),
}


def test_every_figure_is_checked():
    assert set(LIMITS) == set(SOURCES) | set(TRIALS)


@pytest.mark.parametrize("what", SOURCES)
def test_a_figure_is_the_codes(what):
    path, expression = SOURCES[what].split(" ", 1)
    text = (ROOT / path).read_text()

    def value(name):
        return "(" + re.search(rf"\b{name[0]}(?: =)? (\d[\d <]*)", text)[1] + ")"

    assert eval(re.sub(r"[A-Z_]+", value, expression)) == LIMITS[what]


@pytest.mark.parametrize("what", TRIALS)
def test_the_limit_is_allowed_and_one_more_is_refused(capped, what):
    daemon, bystander = capped
    trial, refusal = TRIALS[what]
    with Client(daemon) as client:
        trial(client, LIMITS[what])
    with Client(daemon) as client:
        with pytest.raises(Refused, match=refusal):
            trial(client, LIMITS[what] + 1)
        assert bystander.sum_below(100) == 4950


@pytest.mark.skipif("ARRAYD_TEST_HUGE" not in os.environ, reason="set ARRAYD_TEST_HUGE: 32 GiB")
def test_a_gpus_library_refuses_a_matrix_of_two_to_the_31_elements(xp, device):
    if device == "cpu":
        pytest.skip("it has no such limit")
    x = xp.ones((2**16, 2**15), dtype=xp.float32)
    with pytest.raises(ValueError, match=r"fewer than 2\^31 elements"):
        xp.eval(xp.linalg.svdvals(x) if device.startswith("cuda") else x @ x[: 2**15, :64])
    assert float(x.sum(dtype=xp.float64)) == 2**31


def test_hello_tells_the_same_limits(capped):
    assert capped[1].hello["limits"] == {
        "message_bytes": LIMITS["Bytes of a message"],
        "chunk_bytes": LIMITS["Array bytes in a message"],
        "depth": LIMITS["Nested lists and maps"],
        "objects": LIMITS["Objects in a message"],
        "handle": LIMITS["Handles of a session"],
        "dimensions": LIMITS["Dimensions"],
    }


@pytest.mark.parametrize("flood", ["responses", "transfers", "jobs"])
def test_a_flood_meets_back_pressure(capped, flood):
    daemon, bystander = capped
    with Client(daemon) as client:
        x = client.make("arange", [0], [2**17], [1])
        client.request("eval", [x])
        if flood == "jobs":
            x = client.make("sum", client.make("broadcast_to", x, [2**30, 2**17]))
        method, *parameters = {
            "responses": ["status"],
            "transfers": ["read", x, 0, MIB],
            "jobs": ["read", x, 0, 8],
        }[flood]
        batch = msgpack.packb([0, 1, method, parameters]) * 100
        for _ in range(10**4):
            if not select.select([], [client.link], [], 0.2)[1]:
                break
            client.send(batch)
        else:
            pytest.fail("the daemon never stopped reading")
        assert bystander.sum_below(100) == 4950
        assert len(bystander.request("status")["sessions"]) == 2


def test_the_oldest_results_are_computed(capped):
    with Client(capped[0]) as client:
        for _ in range(LIMITS["Results that wait to be read"]):
            client.ones(1)
        assert client.request("device_status")["session_bytes"] == 0
        client.ones(1)
        client.ones(1)
        assert client.request("device_status")["session_bytes"] > 0


def test_open_requests_meet_back_pressure(capped):
    """They wait for the tokens' lock. An operation behind them shows how far the daemon read."""
    daemon, bystander = capped
    revocation = msgpack.packb([0, 1, "token_revoke", ["nobody"]])
    most = LIMITS["Open requests about tokens and published arrays"]

    def handles():
        sessions = bystander.request("status")["sessions"]
        return next(s["handles"] for s in sessions if s["id"] == client.hello["session"])

    with Client(daemon) as client:
        with (daemon.folder / "state/tokens.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            client.send(revocation * most)
            client.check("ones", [1])
            client.send(revocation)
            last = client.ones(1)
            time.sleep(0.2)
            assert handles() == 1 and bystander.sum_below(100) == 4950
        for _ in range(most + 1):
            next(client.messages)
        client.request("describe", last)


def test_status_leaves_out_the_users_that_store_least(build):
    most = LIMITS["Users in `status`"]
    with local_daemon(build, ["cpu"]) as daemon, Client(daemon) as own, ExitStack() as stack:
        for number in range(most + 1):
            token = own.request("token_add", str(number).rjust(64, "x"))
            user = stack.enter_context(Client(daemon, token=token))
        user.request("eval", [user.make("arange", [0], [9], [1])])
        status = own.request("status")
        assert (len(status["users"]), status["users_left_out"]) == (most, 2)
        assert any(shown["bytes"] > 0 for shown in status["users"])


def test_an_unclaimed_snapshot_is_dropped_in_time(aging):
    parent, start = aging
    seconds = LIMITS["Time to claim a snapshot"] / 1000
    deadline = time.monotonic() + seconds + PATIENCE_SECONDS
    while parent.request("device_status")["bytes_in_use"] > 0:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert time.monotonic() > start + seconds - 1
