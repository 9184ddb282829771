"""What becomes of a session when its connection drops."""

import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest
from local_daemon import Daemon, local_daemon
from proxy import Proxy

MIB = 2**20


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@dataclass
class Site:
    daemon: Daemon
    proxy: Proxy
    token: str

    def sessions(self):
        return [row for row in self.daemon.status()["sessions"] if row["user"] == "token:far"]

    def detach(self):
        self.proxy.cut()
        eventually(lambda: all(row["detached_ns"] is not None for row in self.sessions()))

    def python(self, code):
        """Starts another program of the same user."""
        variables = {"ARRAYD_ADDRESS": self.proxy.address, "ARRAYD_TOKEN": self.token}
        command = [sys.executable, "-c", "import os, sys, arrayd as xp\n" + code]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=os.environ | variables, **pipes)


@pytest.fixture
def visit(xp, build, device):
    """Connects the package to a daemon of its own, through a proxy."""

    @contextmanager
    def start(*flags):
        with local_daemon(build, [device], flags) as daemon, Proxy(daemon.tcp_address) as proxy:
            token = daemon.arrayctl("token", "add", "far").strip()
            xp.connect(proxy.address, token=token)
            try:
                yield Site(daemon, proxy, token)
            finally:
                with proxy.refusing():  # a goodbye keeps the GIL, which the proxy would need
                    xp.connect()

    return start


@pytest.fixture
def site(visit):
    with visit() as started:
        yield started


def stored(xp, mebibytes=0):
    x = xp.arange(mebibytes * MIB // 8 or 4)
    xp.eval(x)
    return x


def endless(xp):
    return xp.broadcast_to(xp.arange(10**7, dtype=xp.float32), (10**8, 10**7)).sum()


def assert_lost(xp, x, reason):
    """New arrays take the numbers that they can, and the old one must not become one of them."""
    with pytest.raises(ConnectionError, match=f"session lost.*{reason}"):
        x.get()
    fresh = [xp.full(x.shape, 7) for _ in range(4)]
    assert int(sum(fresh)[0]) == 28
    uses = [x.get, x.sum, lambda: x[1:], lambda: fresh[0] + x, lambda: xp.eval(x)]
    for use in [*uses, lambda: x.__iadd__(1), lambda: xp.publish("x", x), lambda: xp.sort(x)]:
        with pytest.raises(ConnectionError, match=f"session lost.*{reason}"):
            use()


@contextmanager
def interrupted_once(condition):
    def watch():
        eventually(condition)
        os.kill(os.getpid(), signal.SIGINT)

    watcher = threading.Thread(target=watch)
    with pytest.raises(KeyboardInterrupt):
        watcher.start()
        yield
    watcher.join()


def test_an_idle_client_comes_back_to_its_session(xp, visit):
    with visit("--metrics", "127.0.0.1:0", "--idle-exit", "1s") as site:
        x = stored(xp)
        (before,) = site.sessions()
        site.detach()
        time.sleep(1.3)
        log = (site.daemon.folder / "log").read_text()
        url = next(word for word in log.split() if word.startswith("http://127.0.0.1:"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            assert 'arrayd_user_detached_sessions{user="token:far"} 1' in page.read().decode()
        assert "DETACHED" in site.daemon.arrayctl("status")
        assert (x + 1).tolist() == [1, 2, 3, 4]
        (after,) = site.sessions()
        assert (after["id"], after["detached_ns"]) == (before["id"], None)


def test_a_resumption_displaces_a_connection_that_seems_alive(xp, site):
    x = stored(xp)
    site.proxy.strand()
    assert x.tolist() == [0, 1, 2, 3] and len(site.sessions()) == 1
    eventually(lambda: not site.proxy.threads[0].is_alive())


def test_a_request_takes_effect_and_is_answered_once(xp, site):
    xp.publish("once", stored(xp))
    site.proxy.cut_after("down", 0)
    xp.unpublish("once")  # a second time would raise KeyError
    assert site.proxy.cuts_made == 1
    with pytest.raises(KeyError):
        xp.unpublish("once")


def test_a_client_waits_at_the_limit_of_unconfirmed_bytes(site):
    code = """
import numpy as np
total = xp.zeros(2**16, dtype=xp.int64)
print(int(total[0]), flush=True)
input()
for i in range(200):
    total += xp.asarray(np.full(2**16, i))
print(int(total.sum()))
"""
    with site.python(code) as program:
        assert program.stdout.readline() == "0\n"
        swallowed = []
        site.proxy.links[-1].forward = lambda _, __, data: swallowed.append(len(data))
        print(file=program.stdin, flush=True)
        eventually(lambda: sum(swallowed) >= 63 * MIB)
        time.sleep(0.3)
        in_vain = sum(swallowed)
        site.proxy.cut()
        assert int(program.stdout.readline()) == 2**16 * sum(range(200))
    assert in_vain <= 66 * MIB


def test_the_grace_period_ends(xp, visit):
    with visit("--resume-grace", "100ms") as site:
        x = stored(xp, 1)
        site.proxy.cut()
        eventually(lambda: not site.sessions())
        assert site.daemon.status()["devices"][0]["bytes_in_use"] == 0
        assert_lost(xp, x, "resume-grace")


def test_without_a_grace_period_a_drop_loses_the_session(xp, visit):
    with visit("--resume-grace", "0") as site:
        x = stored(xp)
        site.proxy.cut()
        eventually(lambda: not site.sessions())
        assert_lost(xp, x, "")


@pytest.mark.parametrize("is_told", [True, False])
@pytest.mark.parametrize("begins_with_new_work", [True, False])
def test_a_restart(xp, build, device, tmp_path, is_told, begins_with_new_work):
    flags = ["--state-dir", str(tmp_path / "state")]
    with Proxy("tcp://127.0.0.1:0") as proxy:
        with local_daemon(build, [device], flags) as first:
            proxy.target = first.tcp_address
            xp.connect(proxy.address, token=first.arrayctl("token", "add", "far").strip())
            x = stored(xp)
            if not is_told:
                proxy.cut()
        with local_daemon(build, [device], flags) as second:
            proxy.target = second.tcp_address
            if begins_with_new_work:
                assert int(xp.arange(5).sum()) == 10
            assert_lost(xp, x, "")
            xp.connect()


def test_a_refusal_fails_the_call_and_keeps_the_session(xp, site):
    x = stored(xp)
    with site.proxy.refusing():
        site.proxy.cut()
        x += 1
        for use in (x.get, lambda: xp.ones(1)):
            with pytest.raises(ConnectionError, match=f"{site.proxy.address}: Connection refused"):
                use()
        for _ in range(2000):
            x += 1
    assert x.tolist() == [2001, 2002, 2003, 2004]


def test_a_tunnel_that_leads_nowhere_is_a_refusal(xp, site):
    x = stored(xp)
    site.proxy.cuts = iter([("up", 0)] * 100)
    site.proxy.cut()
    with pytest.raises(ConnectionError, match="cannot reconnect"):
        x.get()
    site.proxy.cuts = iter(())
    assert x.tolist() == [0, 1, 2, 3]


def test_a_silent_network_is_tried_again_until_an_interrupt(xp, site, monkeypatch):
    monkeypatch.setenv("ARRAYD_CONNECT_TIMEOUT", "0.05")
    x, never = stored(xp), endless(xp)
    with site.proxy.stalled():
        site.proxy.cut()
        x += 1
        with interrupted_once(lambda: len(site.proxy.links) > 4):
            float(never)
    monkeypatch.delenv("ARRAYD_CONNECT_TIMEOUT")
    assert x.tolist() == [1, 2, 3, 4]
    del never
    xp.eval(x)
    eventually(lambda: site.sessions()[0]["jobs_queued"] == 0)


def test_a_signal_handler_can_use_arrays_during_a_reconnection(xp, site):
    x, seen = stored(xp), []

    def handle(*_):
        site.proxy.flowing.set()
        seen.append(int(x.sum()))

    def watch():
        eventually(lambda: len(site.proxy.links) > 1)
        os.kill(os.getpid(), signal.SIGUSR1)

    previous = signal.signal(signal.SIGUSR1, handle)
    with site.proxy.stalled():
        site.proxy.cut()
        threading.Thread(target=watch).start()
        assert x.tolist() == [0, 1, 2, 3] and seen == [6]
    signal.signal(signal.SIGUSR1, previous)


def test_a_revoked_token_cannot_resume(xp, site):
    x = stored(xp)
    site.detach()
    site.daemon.arrayctl("token", "revoke", "far")
    assert not site.sessions()
    with pytest.raises(PermissionError, match="revoked"):
        x.get()


def test_a_detached_session_can_be_killed(xp, site):
    x = stored(xp)
    site.detach()
    site.daemon.arrayctl("kill", str(site.sessions()[0]["id"]))
    assert_lost(xp, x, "killed by the administrator")


def test_a_drain_waits_for_a_recent_drop_and_lets_it_resume(xp, site):
    x = stored(xp)
    site.detach()
    with pytest.raises(subprocess.CalledProcessError):
        site.daemon.arrayctl("drain", "--timeout", "0.01")
    assert site.daemon.status()["draining"] and x.tolist() == [0, 1, 2, 3]


def test_a_detached_session_counts_against_quota_and_yields_it(xp, visit):
    with visit("--user-quota", "40M") as site:
        old = stored(xp, 16)
        site.detach()
        xp.connect(site.proxy.address, token=site.token)
        kept = stored(xp, 16)
        (user,) = (row for row in site.daemon.status()["users"] if row["user"] == "token:far")
        assert user["bytes"] == 32 * MIB
        with pytest.raises(MemoryError):
            stored(xp, 32)  # its ending would not have helped
        assert len(site.sessions()) == 2
        assert int(stored(xp, 16)[-1]) == int(kept[-1]) and len(site.sessions()) == 1
        with pytest.raises(ConnectionError, match="session lost.*needed its memory"):
            old.get()


def test_a_detached_session_yields_its_place(xp, visit):
    with visit("--user-max-connections", "1") as site:
        old = stored(xp)
        site.detach()
        assert old.tolist() == [0, 1, 2, 3]
        site.detach()
        xp.connect(site.proxy.address, token=site.token)
        assert len(site.sessions()) == 1
        with pytest.raises(ConnectionError, match="session lost.*needed its place"):
            old.get()


def test_a_detached_session_is_spilled_first(xp, visit):
    with visit("--memory-limit", "40M") as site:
        xp.connect(site.daemon.address)
        least_recent = stored(xp, 16)
        xp.connect(site.proxy.address, token=site.token)
        away = stored(xp, 16)
        site.detach()
        xp.eval(xp.ones_like(least_recent))
        spilled = {row["user"]: row["bytes_spilled"] for row in site.daemon.status()["users"]}
        assert spilled.pop("token:far") == 16 * MIB and not any(spilled.values())
        assert np.array_equal(away.get(), np.arange(away.size))


def test_work_rests_while_its_client_is_away(site):
    def busy_ns():
        time.sleep(0.2)
        return max(row["busy_ns"] for row in site.sessions())

    code = "float(xp.broadcast_to(xp.arange(10**7, dtype=xp.float32), (10**8, 10**7)).sum())"
    with site.python(code) as program:
        try:
            eventually(lambda: busy_ns() > 10**8)
            program.send_signal(signal.SIGSTOP)
            site.detach()
            eventually(lambda: busy_ns() == busy_ns())
            rested = busy_ns()
            program.send_signal(signal.SIGCONT)
            eventually(lambda: busy_ns() > rested + 10**8)
        finally:
            program.kill()


ENDINGS = {
    "at rest": "",
    "by an exception": "raise SystemExit(0)",
    "during an upload": "y = xp.asarray(bytearray(2**24))",
    "after a drop": "print(flush=True); sys.stdin.read()",
    "while a thread waits": """import threading, time
y = xp.broadcast_to(xp.arange(10**7, dtype=xp.float32), (10**8, 10**7)).sum()
threading.Thread(target=y.get, daemon=True).start(); time.sleep(0.1)""",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_that_ends_frees_its_session(xp, site, ending):
    xp.connect()
    with site.python("x = xp.arange(10**6); xp.eval(x)\n" + ENDINGS[ending]) as program:
        if program.stdout.readline():
            site.detach()
    assert program.returncode == 0
    eventually(lambda: not site.sessions())


FORK = """
x = xp.arange(4); x += 1; xp.eval(x)
print(flush=True); sys.stdin.readline()
x += 1
if os.fork() == 0:
    x *= 10
    print(x.tolist(), flush=True)
    sys.exit()
os.wait()
print(x.tolist())
"""


@pytest.mark.parametrize(
    "cuts",
    [[], [("down", 30)], [None, ("up", 40)], [None, ("down", 0)], [None, ("down", 500)]],
    ids=["before", "snapshot", "child's hello", "child's response", "within it"],
)
def test_a_fork_survives_cuts(xp, site, cuts):
    xp.connect()
    with site.python(FORK) as program:
        program.stdout.readline()
        site.proxy.cuts = iter(cuts)
        site.detach()
        assert program.communicate("\n")[0] == "[20, 30, 40, 50]\n[2, 3, 4, 5]\n"
    assert site.proxy.cuts_made == bool(cuts)
    eventually(lambda: not site.sessions())
