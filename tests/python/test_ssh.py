"""ssh:// through a real sshd."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from local_daemon import local_daemon
from proxy import Proxy
from sshd import USER, sshd, why_not, write_script
from terminal import on_terminal

pytestmark = pytest.mark.skipif(why_not() is not None, reason=str(why_not()))


@pytest.fixture(scope="module")
def far_daemon(build):
    with local_daemon(build, ["cpu"]) as started:
        yield started


@pytest.fixture(scope="module")
def running(build, far_daemon):
    with sshd(build / "bin/arrayctl", far_daemon.address) as started:
        yield started


@pytest.fixture
def server(running):
    running.configure()
    return running


def environment(server, address=None, **more):
    variables = {"PATH": server.path, "ARRAYD_ADDRESS": address or server.address, **more}
    return {**os.environ, "ARRAYD_DEVICE": "cpu", "SSH_ASKPASS_REQUIRE": "never", **variables}


def run(command, variables):
    """In a session of its own, ssh has no terminal to prompt on."""
    return subprocess.run(
        command, env=variables, capture_output=True, text=True, timeout=100, start_new_session=True
    )


def python(text):
    return [sys.executable, "-c", f"import os, sys, time, numpy as np, arrayd as xp\n{text}"]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def running_ssh(server):
    def is_ours(process):
        try:
            return f"{server.folder}/ssh_config".encode() in process.read_bytes()
        except OSError:
            return False

    return list(filter(is_ours, Path("/proc").glob("[0-9]*/cmdline")))


def test_a_program_computes_forks_and_leaves_nothing(server, far_daemon):
    program = """
def signals():
    return [row for row in open("/proc/self/status") if row[:6] in ("SigBlk", "SigIgn", "SigCgt")]

before, data = signals(), np.arange(1_000_000)
x = xp.asarray(data)
assert np.array_equal(np.asarray(x * 2), data * 2)
assert [int(x[i]) for i in range(20)] == list(range(20))
if (child := os.fork()) == 0:
    x += 1
    os._exit(int(x[41]))
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 42
assert int(x[41]) == 41 and signals() == before
try:
    os.wait()
except ChildProcessError:
    print("no child")
"""
    result = run(python(program), environment(server))
    assert (result.stdout, result.stderr) == ("no child\n", "")
    eventually(lambda: len(far_daemon.status()["sessions"]) <= 1 and not running_ssh(server))


def test_the_users_configuration_counts_and_login_chatter_does_not(server, build):
    alias = f"""Host lab
        HostName 127.0.0.1
        Port {server.port}
        User {USER}
        RequestTTY force
        RemoteCommand tmux"""
    server.configure(login="echo Welcome; printf 'no newline\\001'; echo psst >&2", client=alias)
    result = run([build / "bin/arrayctl", "info"], environment(server, "ssh://lab"))
    assert result.returncode == 0, result.stderr
    assert "cpu" in result.stdout


FAILURES = {
    "unknown host key": ("", "HostKeyAlias stranger", "Host key verification failed"),
    "denied": ("", "PubkeyAuthentication no", "Permission denied"),
    "bad configuration": ("", "Nonsense yes", "bad configuration option"),
    "no arrayctl": ("PATH=/nonexistent", "", "must be on the PATH"),
    "no daemon": ("ARRAYD_ADDRESS=unix:$HOME/none", "", "/none: No such file"),
    "a login that ends": ("echo Your account has expired; exit", "", "account has expired"),
    "a login that never ends": ("while echo again; do :; done; exit", "", "without end"),
    "terminal codes": ("printf 'a\\033[2Jb'; exit", "", "a?[2Jb"),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_names_the_address_and_the_cause(server, build, case):
    login, client, cause = FAILURES[case]
    server.configure(login, client)
    result = run([build / "bin/arrayctl", "info"], environment(server))
    assert result.returncode == 1
    assert server.address in result.stderr
    assert cause in result.stderr
    eventually(lambda: not running_ssh(server))


def test_an_absent_or_silent_server_and_an_absent_ssh(server, build):
    def failure(address, **variables):
        return run([build / "bin/arrayctl", "ls"], environment(server, address, **variables)).stderr

    with Proxy(server.address) as proxy:
        with proxy.refusing():
            assert "Connection refused" in failure(proxy.address)
        with proxy.stalled():
            assert "does not answer" in failure(proxy.address, ARRAYD_CONNECT_TIMEOUT="0.2")
            assert not running_ssh(server)
    assert "ssh is not on PATH" in failure(server.address, PATH="/nonexistent")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("lab", "-- lab"),
        ("me@corp@lab:22", "-p22 -l me@corp -- lab"),
        ("[::1]:2", "-p2 -- ::1"),
        *((bad, None) for bad in ["-oProxyCommand=x", "-F@lab", "me@-v", "lab;x", "$(x)@lab"]),
        *((bad, None) for bad in ["`x`", "lab x", "lab\nx", "lab:-1", "[-v]", "@lab", ""]),
    ],
)
def test_an_address_is_never_an_option_or_shell_text(server, build, tmp_path, address, words):
    write_script(tmp_path / "ssh", f'echo "$@" >{tmp_path}/words')
    variables = environment(server, f"ssh://{address}", PATH=str(tmp_path))
    result = run([build / "bin/arrayctl", "info"], variables)
    if words:
        assert (tmp_path / "words").read_text().endswith(f" {words} arrayctl proxy\n")
    else:
        assert "bad address" in result.stderr
        assert not (tmp_path / "words").exists()


def test_prompts_reach_the_terminal_and_ctrl_c_spares_the_link(server, tmp_path):
    server.configure(client=f"UserKnownHostsFile {tmp_path}/known_hosts")
    program = """
x = xp.arange(10)
xp.eval(x)
try:
    print("ready", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    print("sum", int(x.sum()))
"""
    with on_terminal(python(program), environment(server)) as terminal:
        terminal.expect("continue connecting")
        terminal.type("yes\n")
        terminal.expect("ready")
        server.configure(login="exit")  # a new link would hide the loss of the old one
        terminal.type("\x03")
        assert terminal.finish() == 0
        assert "sum 45" in terminal.screen


@pytest.mark.parametrize("client", ["arrayctl", "python"])
def test_ctrl_c_at_a_prompt_ends_ssh_too(server, build, client):
    server.configure(client="HostKeyAlias stranger")
    command = python("xp.connect()") if client == "python" else [build / "bin/arrayctl", "info"]
    # The shell keeps the terminal, whose hang-up would end ssh in any case.
    shell = ["sh", "-c", 'trap : INT; "$@"; echo status $?; read line', "sh", *command]
    with on_terminal(shell, environment(server)) as terminal:
        terminal.expect("continue connecting")
        terminal.type("\x03")
        terminal.expect(f"status {128 + signal.SIGINT}")
        eventually(lambda: not running_ssh(server))


def test_a_session_outlives_its_ssh(server, xp, monkeypatch):
    monkeypatch.setenv("PATH", server.path)
    with Proxy(server.address) as proxy:
        try:
            xp.connect(proxy.address)
            x = xp.zeros(500_000, dtype=xp.int64)
            for step in range(1, 4):
                proxy.cut_after("up", 1_000_000)
                x += xp.asarray([1] * x.size)
                assert int(x.sum()) == step * x.size
            assert proxy.cuts_made == 3
        finally:
            xp.connect()
