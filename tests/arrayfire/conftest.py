"""Tests the library that AF_PATH names, with a daemon from the same build tree."""

import gc
import os
import sys
from pathlib import Path

import pytest
from library import Library

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from local_daemon import local_daemon  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="the default device, such as cuda:0")
    parser.addoption("--address", help="a running daemon that has the device and cpu")


def pytest_configure(config):
    config.addinivalue_line("markers", "every_backend: CI also runs it on OpenCL")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name == "test_surface.py")


@pytest.fixture(scope="session")
def folder():
    return Path(os.environ["AF_PATH"]).resolve()


@pytest.fixture(scope="session")
def build(folder):
    return folder.parents[2]


@pytest.fixture(scope="session")
def device(request):
    return request.config.getoption("--device")


@pytest.fixture(scope="session")
def daemon(request, build, device):
    """Child processes find the same daemon and device in their environment."""
    os.environ["ARRAYD_DEVICE"] = device
    if address := request.config.getoption("--address"):
        os.environ["ARRAYD_ADDRESS"] = address
        yield
        return
    with local_daemon(build, [device, "cpu"]) as started:
        os.environ["ARRAYD_ADDRESS"] = started.address
        yield


@pytest.fixture(scope="session")
def af(daemon, folder):
    library = Library(folder / "lib/libaf.so.3")
    yield library
    gc.collect()
    assert library.holdings() == (0, 0), "the tests leaked arrays"
