"""The units, and the daemon's side of systemd's protocols. Nothing here needs systemd as PID 1."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PATIENCE = 60
NOBODY = 65534


@pytest.fixture
def start(folder):
    """Starts programs without root's rights, as the service runs. That also keeps them out of /run,
    where systemd-analyze would leave a file and a daemon might make the standard socket."""
    account = {}
    if os.geteuid() == 0:
        os.chown(folder, NOBODY, NOBODY)
        account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    @contextmanager
    def started(*command, stdin=None, **variables):
        environment = {**os.environ, "XDG_RUNTIME_DIR": folder, "HOME": folder, **variables}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **account}
        with subprocess.Popen(command, stdin=stdin, env=environment, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    return started


@pytest.fixture
def run(start):
    """Gives the exit status and the output."""

    def finished(*command, **options):
        with start(*command, **options) as process:
            output = process.communicate(timeout=PATIENCE)[0]
        return process.returncode, output

    return finished


def daemon_command(prefix, folder, *flags):
    (folder / "arrayd.conf").touch()
    (folder / "arrayd.conf").chmod(0o644)
    return [
        *(prefix / "bin/arrayd", "--config", folder / "arrayd.conf", "--backend", "cpu"),
        *("--state-dir", folder / "state", "--cache-dir", folder / "cache", *flags),
    ]


def passing_stdin(command):
    """Hands the socket that is its standard input to the command, as systemd would."""
    return ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0 </dev/null', "sh", *command]


def test_activation(prefix, folder, start, run):
    main, named, marked, own = (folder / name for name in ("main", "named", "marked", "own"))
    options = ["--listen", main, "--listen", named, "--listen", marked, "--fdname=a:no-admin:b"]
    flags = ["--listen", f"unix:{main}", "--listen", f"unix:{own}"]
    command = daemon_command(prefix, folder, *flags, "--listen-no-admin", f"unix:{marked}")

    def arrayctl(path, *words):
        return run(prefix / "bin/arrayctl", "--address", f"unix:{path}", *words)

    with start("systemd-socket-activate", *options, *command) as process:
        for _ in range(options.count("--listen")):
            assert process.stdout.readline().startswith("Listening on")
        assert not own.exists()
        listeners = json.loads(arrayctl(named, "info", "--json")[1])["listeners"]
        assert listeners == [f"unix:{path}" for path in (main, named, marked, own)]
        for path in main, own:
            assert arrayctl(path, "gc")[0] == 0
        for path in named, marked:
            assert "needs an administrator" in arrayctl(path, "gc")[1]
        process.terminate()
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    assert main.is_socket()
    assert not own.exists()


def test_a_passed_socket_replaces_the_standard_one(prefix, folder, start, run):
    with socket.create_server(("127.0.0.1", 0)) as passed:
        address = f"tcp://127.0.0.1:{passed.getsockname()[1]}"
        with start(*passing_stdin(daemon_command(prefix, folder)), stdin=passed) as process:
            assert "token" in run(prefix / "bin/arrayctl", "--address", address, "info")[1]
            process.terminate()
            log = process.communicate(timeout=PATIENCE)[0]
    assert re.findall(r"listening on (\S+)", log) == [address]


def test_a_passed_socket_named_tls_takes_tls(prefix, folder, start, run):
    local, arrayctl = f"unix:{folder}/socket", prefix / "bin/arrayctl"
    command = passing_stdin(daemon_command(prefix, folder, "--listen", local))
    with socket.create_server(("127.0.0.1", 0)) as passed:
        remote = (arrayctl, "--address", f"tls://127.0.0.1:{passed.getsockname()[1]}")
        with start(*command, stdin=passed, LISTEN_FDNAMES="tls"):
            assert "the token is wrong" in run(*remote, "info", ARRAYD_TOKEN="guess")[1]
            token = run(arrayctl, "--address", local, "token", "add", "ada")[1].strip()
            assert "token:ada" in run(*remote, "status", ARRAYD_TOKEN=token)[1]


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        (socket.SOCK_DGRAM, "{}/socket", "no listening stream socket"),
        (socket.SOCK_STREAM, "\0{}", "an abstract socket has no permissions"),
    ],
    ids=["datagram", "abstract"],
)
def test_unfit_sockets_are_refused(prefix, folder, run, kind, name, message):
    with socket.socket(socket.AF_UNIX, kind) as passed:
        passed.bind(name.format(folder))
        if kind == socket.SOCK_STREAM:
            passed.listen()
        status, log = run(*passing_stdin(daemon_command(prefix, folder)), stdin=passed)
    assert status == 1
    assert message in log


def test_readiness_reload_and_watchdog(prefix, folder, start, run):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(folder / "notify"))
        (folder / "notify").chmod(0o666)
        manager.settimeout(PATIENCE)

        def next_state():
            deadline = time.monotonic() + PATIENCE
            while (message := manager.recv(256).decode()) == "WATCHDOG=1":
                assert time.monotonic() < deadline
            return message.split("\n")[0]

        address = f"unix:{folder}/socket"
        command = daemon_command(prefix, folder, "--listen", address)
        with start(*command, NOTIFY_SOCKET=folder / "notify", WATCHDOG_USEC="300000") as process:
            assert next_state() == "READY=1"
            assert run(prefix / "bin/arrayctl", "--address", address, "info")[0] == 0
            assert [manager.recv(256) for _ in range(4)] == [b"WATCHDOG=1"] * 4
            for text in "user-quota = 1G", "a mistake":
                (folder / "arrayd.conf").write_text(text)
                process.send_signal(signal.SIGHUP)
                assert [next_state(), next_state()] == ["RELOADING=1", "READY=1"]
            process.terminate()
            assert next_state() == "STOPPING=1"
            process.communicate(timeout=PATIENCE)
        assert process.returncode == 0


@pytest.mark.parametrize("scope", ["system", "user"])
def test_units_verify(prefix, run, scope):
    units = sorted((prefix / "lib/systemd" / scope).iterdir())
    assert {"arrayd.service", "arrayd.socket"} <= {unit.name for unit in units}
    # Without the first option it forgives typos. The second leaves out `man`, which may be a stub.
    options = ["--recursive-errors=no", "--man=no"]
    assert run("systemd-analyze", f"--{scope}", "verify", *options, *units) == (0, "")


def test_exposure_is_low(prefix, run):
    unit = prefix / "lib/systemd/system/arrayd.service"
    report = run("systemd-analyze", "security", "--offline=true", unit)[1]
    exposure = re.search(r"exposure level for arrayd.service: (\d+\.\d)", report)
    assert exposure, report
    assert float(exposure[1]) <= 2.5


def test_sysusers_makes_the_account(prefix, folder, run):
    file = prefix / "lib/sysusers.d/arrayd.conf"
    status, report = run("systemd-sysusers", "--dry-run", f"--root={folder}", file)
    assert status == 0, report
    assert "Creating user 'arrayd'" in report
    assert "Creating group 'arrayd'" in report
