"""The Debian packages through their life. The tests go in order, on one throwaway system."""

import json
import os
import shutil
import subprocess

import pytest
from jobs import BUILDS, check_figures
from machine import SOURCE

# systemd is not running there. This takes note of what the packages ask of it.
SYSTEMCTL = """#!/bin/sh
echo "$*" >>/mnt/systemctl.log
case " $* " in
*" is-enabled "*) echo enabled ;;
*" preset "*) exec /bin/systemctl.real --root=/ "$@" ;;
esac
"""
# What the units would do.
DAEMON = "arrayd --config /etc/arrayd/arrayd.conf --listen unix:/run/arrayd/arrayd.sock"


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def debs(request, dist, tmp_path_factory):
    if not dist:
        if not shutil.which("dh"):
            pytest.skip("debhelper is not installed")
        dist = tmp_path_factory.mktemp("debs")
        environment = {**os.environ, "DPKG_DEB_COMPRESSOR_TYPE": "none"}
        build = request.config.getoption("--build")
        output(SOURCE / "packages/debian.sh", build, dist, env=environment)
    return {file.name.split("_")[0]: file for file in dist.glob("*.deb")}


def requests_of(machine, command):
    """Gives the command's output, and what it asked systemctl to do to which units."""
    log = machine.shared / "systemctl.log"
    log.write_text("")
    text = machine.run(command)
    requests = {}
    for line in log.read_text().splitlines():
        verb, *units = (word for word in line.split() if not word.startswith("-"))
        requests.setdefault(verb, set()).update(units)
    return text, requests


@pytest.fixture(scope="module")
def installation(machine, debs, dist):
    """Gives the installation's requests to systemd."""
    for name, file in debs.items():
        shutil.copy(file, machine.shared / f"{name}.deb")
    if dist:
        # Nothing but their own dependencies may make them work.
        machine.fetch("./*.deb")
        machine.run("! ldd /usr/bin/array* /usr/lib/arrayd/[co]p*.so | grep 'not found'")
        machine.run(f"dpkg --purge {' '.join(debs)}")
        machine.fetch("g++", "cmake", "make", "pkg-config", "pocl-opencl-icd", "systemd")
    (machine.shared / "systemctl").write_text(SYSTEMCTL)
    machine.run("""mv /bin/systemctl /bin/systemctl.real
        install systemctl /bin/systemctl
        mkdir -p /run/systemd/system""")
    return requests_of(machine, "dpkg --install ./*.deb")[1]


@pytest.fixture(scope="module")
def service(machine, installation, dist):
    """A running daemon, and ./job for `nobody`, who may use it."""
    machine.run("""usermod -aG arrayd nobody
        install -d -o arrayd /run/arrayd /var/lib/arrayd /var/cache/arrayd""")
    backends = "cpu,opencl" if dist else "cpu"
    variables = machine.run("sed -n 's/^Environment=//p' /lib/systemd/system/arrayd.service")
    folders = " ".join(variables.split()).replace("%S", "/var/lib").replace("%C", "/var/cache")
    machine.start_daemon(f"{folders} {DAEMON} --socket-group arrayd --backend {backends}", "arrayd")
    machine.run(BUILDS["pkg-config-c"])


def test_a_client_needs_none_of_the_daemon(debs):
    for name in "libarrayd0", "arrayd-client":
        field = output("dpkg-deb", "--field", debs[name], "Depends")
        needs = {item.split()[0].rstrip("0123456789t-") for item in field.split(",")}
        assert "libssl" in needs  # which is loaded by hand
        assert not needs & {"arrayd", "libuv", "libopenblas", "libfftw3-double", "libsystemd"}


def test_every_installed_file_is_in_one_package(request, debs, dist):
    if dist:
        pytest.skip("there is no build tree")
    prefix = request.getfixturevalue("prefix")
    listed = [output("dpkg-deb", "--contents", file).splitlines() for file in debs.values()]
    paths = [line.split()[5] for lines in listed for line in lines if line[0] != "d"]
    assert len(paths) == len(set(paths))
    packed = {path.removeprefix("./").removeprefix("usr/").removesuffix(".gz") for path in paths}
    installed = {str(file.relative_to(prefix)) for file in prefix.rglob("*") if not file.is_dir()}
    assert installed - packed == {"share/doc/arrayd/LICENSE"}
    assert {f"share/doc/{name}/copyright" for name in debs} <= packed


def test_lintian_is_content(debs, dist):
    if not dist:
        pytest.skip("it is slow")
    # The maintainer is whoever built them.
    options = ["--allow-root", "--fail-on=error,warning", "--suppress-tags=bogus-mail-host"]
    subprocess.run(["lintian", *options, *debs.values()], check=True)


def test_installing_starts_the_service_and_opens_no_port(machine, installation):
    assert installation["start"] == {"arrayd.service", "arrayd.socket"}
    enabled = machine.run("basename -a /etc/systemd/*/*.wants/arrayd*").split()
    assert sorted(enabled) == ["arrayd.service", "arrayd.socket"]
    assert "ExecStart=/usr/bin/arrayd " in machine.run("cat /lib/systemd/system/arrayd.service")


def test_projects_build_and_compute(machine, service, dist):
    for way in BUILDS if dist else ["cmake-c"]:
        machine.run(BUILDS[way])
        check_figures(machine.run("./job", user="nobody"))
    if dist:
        check_figures(machine.run("ARRAYD_DEVICE=opencl:0 ./job", user="nobody"))


def test_an_upgrade_leaves_the_daemon_and_its_settings(machine, service):
    def daemon():
        return json.loads(machine.run("arrayctl info --json"))["daemon"]

    before = daemon()
    machine.run("echo 'user-weight = 7' >>/etc/arrayd/arrayd.conf")
    with machine.start("./job", user="nobody", stdin=subprocess.PIPE) as job:
        first = job.stdout.readline()
        text, requests = requests_of(machine, "dpkg --install ./*.deb")
        check_figures(first + job.communicate("\n")[0])

    assert set(requests) <= {"daemon-reload", "is-active", "is-enabled", "preset", "start"}
    assert "arrayctl drain && systemctl restart arrayd" in text
    assert "/usr/bin/arrayd (deleted)" in machine.run("readlink /proc/[0-9]*/exe || true")
    assert daemon() == before
    check_figures(machine.run("./job", user="nobody"))
    assert "user-weight = 7" in machine.run("cat /etc/arrayd/arrayd.conf")


def test_purging_stops_the_service_and_keeps_the_arrays(machine, service, debs):
    requests = requests_of(machine, f"dpkg --purge {' '.join(debs)}")[1]
    sockets = {"arrayd.socket", "arrayd-containers.socket", "arrayd-tls.socket"}
    assert requests["stop"] == {"arrayd.service", *sockets}
    left = machine.run("find /etc /usr/lib /var/cache /var/lib -maxdepth 1 -name arrayd")
    assert left.split() == ["/var/lib/arrayd"]
