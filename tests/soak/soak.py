"""The course of a run: the daemon and its users, the crowd, and what must hold at the end."""

import gc
import json
import os
import sys
import time

import gauges
from clients import NETWORK, Role, first_client, network
from crowd import PATIENCE_SECONDS, Crowd, Failure
from local_daemon import local_daemon
from wire import Wire
from work import COMPUTING, QUOTA_BYTES, SHARING

import arrayd as xp

MEMORY_LIMIT = 24 << 20  # the clients' ledgers take about one and a half times this
STEPS_A_SECOND = 60
USERS = ["ada", "bob", "cy"]

# The kinds and routes of each twenty clients.
MIX = [
    *[("python", route) for route in ["unix"] * 4 + ["tcp", "tls", "tls", "cut-tcp", "cut-tls"]],
    *[("c", route) for route in ["unix"] * 3 + ["tcp", "tls", "cut-tcp", "cut-tls"]],
    ("quota", "tcp"),
    ("python", "cut-tls"),
    ("deaf", "unix"),
    ("deaf", "tcp"),
]
CHECKED = [*COMPUTING, *SHARING, "fork"]
REQUIRED = {
    "checked": CHECKED,
    "steps": ["in python", "in c", *sorted({f"over {route}" for _, route in MIX})],
    "mishaps": ["killed", "stopped", "never read", "read late", "cut", "resumed", "overdraw"],
    "device": ["spills", "restores"],
}


class Run:
    def __init__(self, arguments, daemon, crowd):
        self.arguments, self.daemon, self.crowd = arguments, daemon, crowd
        self.pid = daemon.process.pid
        self.samples = []
        self.most_sessions = 0
        self.seconds = 0

    def cast(self):
        info = json.loads(self.daemon.arrayctl("info", "--json"))
        addresses = {address.split(":")[0]: address for address in info["listeners"]}
        self.crowd.start(NETWORK, None, network, [addresses["tcp"], addresses["tls"]])
        (line,) = self.crowd.lines(PATIENCE_SECONDS)
        _, addresses["cut-tcp"], addresses["cut-tls"] = line.split()

        tokens = {user: self.daemon.arrayctl("token", "add", user).strip() for user in USERS}
        common = {
            "device": self.arguments.device,
            "ledger_bytes": 2 * MEMORY_LIMIT // self.arguments.clients // 4 * 4,
            "pause_seconds": longest_pause(self.arguments),
            "owners": [info["user"], *(f"token:{user}" for user in USERS)],
            "c_program": self.arguments.build.resolve() / "tests/bin/test_soak_client",
        }
        for slot in range(self.arguments.clients):
            kind, route = MIX[slot % len(MIX)]
            token = None if route == "unix" else tokens[USERS[slot % len(USERS)]]
            if kind == "quota":
                token = self.daemon.arrayctl("token", "add", f"poor{slot}").strip()
            yield Role(slot, kind, route, addresses[route], token, **common)

    def look(self):
        status = self.daemon.status()
        self.most_sessions = max(self.most_sessions, len(status["sessions"]) - 1)
        for name in REQUIRED["device"]:
            self.crowd.events[name] = sum(device[name] for device in status["devices"])
        return status

    def missing(self):
        return [
            name for names in REQUIRED.values() for name in names if not self.crowd.events[name]
        ]

    def churn(self, roles):
        """Goes on past its time until each kind of event has happened, as on a slow device."""
        self.crowd.fill(roles)
        start, seconds = time.monotonic(), self.arguments.minutes * 60
        while self.seconds < seconds or self.missing() or len(self.samples) < 3:
            if self.seconds > seconds + PATIENCE_SECONDS:
                raise Failure(f"these never happened: {', '.join(self.missing())}")
            self.crowd.fill(roles)
            self.crowd.attend(harms=True)
            if self.daemon.process.poll() is not None:
                raise Failure(f"the daemon ended with {self.daemon.process.returncode}")
            self.seconds = time.monotonic() - start
            if self.seconds >= len(self.samples) + 1:
                self.sample()

    def sample(self):
        self.samples.append(gauges.measure(self.pid))
        if len(self.samples) % 4 == 0 or self.missing():
            self.look()
        if len(self.samples) % 60 == 0:
            figures = ", ".join(f"{x:.0f} {name}" for name, x in self.samples[-1].items())
            print(f"{self.seconds / 60:3.0f} min: {self.results()} checked, {figures}", flush=True)

    def results(self):
        return sum(self.crowd.events[name] for name in [*CHECKED, "overdraw", "read late"])

    def clear(self):
        """Removes what is meant to outlast its client: names, and sessions within their grace."""
        with Wire(self.daemon.address) as wire:
            wire.ask("hello", {"version": 1, "control": True})
            wire.receive()
            for session in self.look()["sessions"]:
                if session["detached_ns"] is None:
                    continue
                if session["detached_ns"] / 1e9 > grace(self.arguments) + 10:
                    raise Failure(f"a session has outlasted its grace period: {session}")
                wire.ask("kill", session["id"])
                wire.receive()  # it may have ended by itself meanwhile
        for row in json.loads(self.daemon.arrayctl("ls", "--json")):
            self.daemon.arrayctl("rm", f"{row['owner']}/{row['name']}")

    def leftovers(self, idle_connections):
        connections = gauges.connections(self.pid)
        status = self.look()
        figures = {
            "sessions": len(status["sessions"]) - 1,  # the one that asks
            "bytes of users": sum(user["bytes"] for user in status["users"]),
            "descriptors of connections": max(0, connections - idle_connections),
        }
        for name in "bytes_in_use", "buffers_in_use", "bytes_spilled", "jobs_queued":
            figures[name.replace("_", " ")] = sum(device[name] for device in status["devices"])
        return figures

    def settle(self, idle_connections):
        deadline = time.monotonic() + 60
        while True:
            self.clear()
            figures = self.leftovers(idle_connections)
            text = ", ".join(f"{count} {name}" for name, count in figures.items())
            if not any(figures.values()):
                return text
            if time.monotonic() > deadline:
                raise Failure(f"the daemon still has {text}:\n{self.daemon.arrayctl('status')}")
            time.sleep(0.2)

    def run(self):
        roles = list(self.cast())
        self.crowd.start(0, roles[0], first_client, roles[0])
        self.crowd.wait_for([0])
        idle_connections = gauges.connections(self.pid)
        self.churn(roles)
        self.crowd.dismiss([role.slot for role in roles])
        self.crowd.dismiss([NETWORK])

        events = self.crowd.events
        print(
            f"{self.seconds:.0f} s, {events['started']} processes, up to {self.most_sessions} "
            f"sessions, {self.results()} steps checked, none wrong"
        )
        for title, names in REQUIRED.items():
            print(f"{title}:", ", ".join(f"{name} {events[name]}" for name in names))
        trends = [
            gauges.trend(name, [sample[name] for sample in self.samples], self.seconds)
            for name in gauges.ALLOWANCES
        ]
        print(*trends, sep="\n")
        print("at the end:", self.settle(idle_connections))
        if grown := [trend.name for trend in trends if trend.has_grown]:
            raise Failure(f"not flat: {', '.join(grown)}")
        if errors := [line for line in log_of(self.daemon) if " error" in line[:40]]:
            raise Failure(f"the daemon logged an error: {errors[0]}")


def longest_pause(arguments):
    return 2 * arguments.clients / STEPS_A_SECOND


def grace(arguments):
    """Longer than a client whose connection is cut may sleep and be stopped."""
    return round(30 + longest_pause(arguments))


def log_of(daemon):
    return (daemon.folder / "log").read_text().splitlines()


def flags(arguments):
    yield from ("--listen", "tls://127.0.0.1:0", "--persist-floor", "0")
    yield from ("--memory-limit", str(MEMORY_LIMIT), "--resume-grace", str(grace(arguments)))
    for slot in range(arguments.clients):
        if MIX[slot % len(MIX)][0] == "quota":
            yield from ("--user-override", f"token:poor{slot},quota={QUOTA_BYTES}")


def soak(arguments):
    print(f"{arguments.clients} clients on {arguments.device}, seed {arguments.seed}", flush=True)
    for name in dir(xp):  # imports all that the clients will share
        getattr(xp, name)
    gc.freeze()
    build, start = (arguments.daemon_build or arguments.build).resolve(), time.monotonic()
    with local_daemon(build, [arguments.device], list(flags(arguments))) as daemon:
        try:
            with Crowd(arguments.seed) as crowd:
                Run(arguments, daemon, crowd).run()
        except Failure as failure:
            sys.stdout.flush()
            print("The daemon's log ends:", *log_of(daemon)[-20:], sep="\n", file=sys.stderr)
            print(f"FAILED: {failure}", file=sys.stderr)
            return 1
    used = sum(os.times()[:4])
    print(
        f"passed, and the daemon stopped cleanly; {used:.0f} s of processor time, "
        f"{used / (time.monotonic() - start):.2f} cores"
    )
    return 0
