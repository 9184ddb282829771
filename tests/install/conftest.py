"""Installs the build tree in a temporary folder, and makes systems on which to try packages."""

import platform
import subprocess
import tempfile
from pathlib import Path

import pytest
from machine import can_make_machines, copy_of


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, help="the build tree")
    parser.addoption("--dist", type=Path, help="finished packages, to try on a minimal system")


@pytest.fixture(scope="session")
def prefix(request):
    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        build = request.config.getoption("--build")
        subprocess.run(["cmake", "--install", build, "--prefix", name], check=True)
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
def folder():
    """Short enough for a socket's path, which pytest's own may not be."""
    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        yield Path(name)


@pytest.fixture(scope="session")
def dist(request):
    return request.config.getoption("--dist")


@pytest.fixture(scope="session")
def base_system(dist):
    """This system or, for finished packages, a new one that has only what apt needs."""
    if not can_make_machines():
        (pytest.fail if dist else pytest.skip)("this needs root, and namespaces of its own")
    if not dist:
        yield "/"
        return
    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        command = ["mmdebstrap", "--quiet", "--variant=apt", release, f"{name}/root"]
        subprocess.run(command, check=True)
        yield f"{name}/root"


@pytest.fixture(scope="module")
def machine(request, base_system):
    build = request.config.getoption("--build")
    with copy_of(base_system, *([build.resolve()] if build else [])) as made:
        yield made
