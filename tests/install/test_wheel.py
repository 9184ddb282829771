"""The Python package, from the wheel on a minimal system and from a Git repository."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from jobs import check_figures
from machine import SOURCE, copy_of

ACTIVATE = ". /tmp/env/bin/activate"


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def wheel(dist):
    if not dist:
        pytest.skip("use ./run package --check")
    (file,) = dist.glob("*manylinux*.whl")
    return file


@pytest.fixture(scope="module")
def user(wheel, machine):
    """Runs scripts in a new venv with the wheel, for someone without root or a compiler."""
    machine.fetch("python3-venv")
    machine.run("! command -v cc && ! ldconfig -p | grep -E 'blas|lapack|fftw|sleef|libuv|msgpack'")
    version = machine.run("python3 --version").split()[1]
    options = ["--quiet", "--only-binary=:all:", "--python-version", version]
    output(sys.executable, "-m", "pip", "download", *options, "--dest", machine.shared, wheel)
    machine.run("python3 -m venv /tmp/env", user="nobody")
    machine.run("/tmp/env/bin/pip install --no-index --find-links . arrayd", user="nobody")
    return lambda script: machine.run(f"{ACTIVATE}; {script}", user="nobody")


def test_a_program_computes_with_no_server(user):
    check_figures(user("python job.py"))
    assert "OpenBLAS" in user("arrayctl info")


def test_the_programs_take_only_the_c_library_from_the_system(user):
    text = user("cd /tmp/env/lib/*/site-packages/arrayd; ldd bin/* *.so lib/arrayd/*")
    outside = set(re.findall(r"(\S+) => (?!/tmp/env/)", text))
    assert outside == {"libc.so.6", "libm.so.6", "libgcc_s.so.1"}


def test_the_daemon_serves_tls_through_the_systems_openssl(machine, user):
    flags = "--listen tls://127.0.0.1:0 --listen unix:/tmp/socket"
    machine.start_daemon(f"/tmp/env/bin/arrayd {flags}", "nobody")
    token = user("arrayctl --address unix:/tmp/socket token add laptop").strip()
    address = re.search(r"listening on (tls://\S+)", user("cat /tmp/daemon.log"))[1]
    check_figures(user(f"ARRAYD_ADDRESS={address} ARRAYD_TOKEN={token} python job.py"))


def test_every_bundled_library_has_its_licence(wheel):
    with zipfile.ZipFile(wheel) as archive:
        root = zipfile.Path(archive)
        (information,) = (path for path in root.iterdir() if path.name.endswith(".dist-info"))
        notice = (information / "licenses/NOTICE.md").read_text()
        sources = dict(re.findall(r"^\| (lib\S+) \| .+ \| (\S+)=", notice, re.MULTILINE))
        assert set(sources) == {file.name for file in (root / "arrayd.libs").iterdir()}
        for source in sources.values():
            assert "opyright" in (information / f"licenses/bundled/{source}.copyright").read_text()
        assert "Version 2, June 1991" in (information / "licenses/bundled/GPL-2").read_text()
        metadata = (information / "METADATA").read_text()
    assert re.search(r"^License-Expression: .*GPL-2.0-or-later", metadata, re.MULTILINE)
    assert (wheel.parent / re.search(r"`(\S+\.tar\.gz)`", notice)[1]).exists()


@pytest.mark.usefixtures("wheel")
def test_pip_builds_the_last_commit():
    with copy_of("/") as machine:
        # pip runs out here, where the user's settings for the network are.
        environment, copy = machine.shared / "env", machine.folder / "arrayd"
        output("git", "clone", "--quiet", SOURCE, copy)
        output(sys.executable, "-m", "venv", environment)
        output(environment / "bin/pip", "install", "--quiet", f"git+file://{copy}")
        shutil.rmtree(copy)
        check_figures(machine.run("ARRAYD_DEVICE=cpu env/bin/python job.py"))
