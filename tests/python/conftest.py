"""Starts a daemon from the build tree that the package was imported from."""

import os
import signal
import sys
from pathlib import Path

import pytest

import arrayd

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from local_daemon import local_daemon  # noqa: E402

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it once, on import
# A shell starts background jobs with SIGINT ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="the default device, such as cuda:0")


def pytest_configure(config):
    config.addinivalue_line("markers", "every_backend: CI also runs it on OpenCL")


@pytest.fixture(scope="session")
def build():
    return Path(arrayd.__file__).parents[2]


@pytest.fixture(scope="session")
def device(request):
    return request.config.getoption("--device")


@pytest.fixture(scope="session")
def daemon(build, device):
    with local_daemon(build, [device, "cpu"]) as started:
        yield started


@pytest.fixture(scope="session")
def xp(daemon, device):
    """The package. Child processes find the same daemon and device in their environment."""
    os.environ.update(daemon.environment(device))
    arrayd.connect()
    return arrayd
