"""An installed tree serves other projects, after it has been moved."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jobs import BUILDS, JOB, check_figures
from machine import SOURCE

sys.path.insert(0, str(SOURCE / "tests/support"))
from local_daemon import local_daemon  # noqa: E402


def output(*command, **options):
    return subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL, **options)


@pytest.fixture(scope="module")
def moved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    output("cmake", "--install", request.config.getoption("--build"), "--prefix", folder / "first")
    (folder / "other").mkdir()
    return (folder / "first").rename(folder / "other/place")


def search_in(tree):
    return {**os.environ, "CMAKE_PREFIX_PATH": tree, "PKG_CONFIG_PATH": tree / "lib/pkgconfig"}


@pytest.mark.parametrize("way", BUILDS)
def test_a_project_builds_and_computes(moved, folder, way):
    shutil.copytree(JOB, folder, dirs_exist_ok=True)
    output("sh", "-c", BUILDS[way], cwd=folder, env=search_in(moved))
    loaded = re.search(r"libarrayd.so.0 => (\S+)", output("ldd", folder / "job"))[1]
    assert Path(loaded).resolve().parent == moved / "lib"
    with local_daemon(moved, ["cpu"]) as daemon:
        check_figures(output(folder / "job", env=daemon.environment("cpu")))


def test_a_later_release_is_not_offered(moved, folder):
    command = ["cmake", "-S", JOB, "-B", folder, "-DLANGUAGE=NONE", "-DWANTED=999"]
    result = subprocess.run(command, env=search_in(moved), capture_output=True, text=True)
    version = output("pkg-config", "--modversion", "arrayd", env=search_in(moved)).strip()
    assert result.returncode == 1
    assert f"arraydConfig.cmake, version: {version}" in result.stderr
    assert output(moved / "bin/arrayd", "--version").split()[-1] == version


def test_the_library_starts_its_daemon_without_the_build_tree(moved, machine):
    shutil.copytree(moved, machine.shared / "tree", symlinks=True)
    machine.run(f"export PKG_CONFIG_PATH=/mnt/tree/lib/pkgconfig; {BUILDS['pkg-config-c']}")
    check_figures(machine.run("ARRAYD_DEVICE=cpu ./job", user="nobody"))
    assert "/mnt/tree/lib/arrayd/cpu.so" in machine.run("cat /proc/[0-9]*/maps || true")


def test_only_the_units_name_a_place(request, moved):
    places = [SOURCE, request.config.getoption("--build").resolve(), moved.parents[1]]
    for file in moved.rglob("*"):
        if file.is_dir() or "systemd" in file.parts:
            continue
        data = file.read_bytes()
        if data.startswith(b"\x7fELF"):  # its debugging information names the sources
            data = output("readelf", "--dynamic", file).encode()
        assert not [place for place in places if bytes(place) + b"/" in data], file


def test_the_cuda_backend_knows_where_its_toolkit_is(moved):
    module = moved / "lib/arrayd/cuda.so"
    if not module.exists():
        pytest.skip("it was not built")
    folders = re.search(r"path: \[(.*)\]", output("readelf", "--dynamic", module))[1].split(":")
    assert any(list(Path(folder).glob("libcudart.so.*")) for folder in folders)


def test_the_library_exports_what_its_headers_declare(moved):
    library = moved / "lib/libarrayd.so"
    assert "soname: [libarrayd.so.0]" in output("readelf", "--dynamic", library)
    assert (moved / "lib/libarrayd.so.0").resolve() == library.resolve()

    exported = set(output("nm", "--dynamic", "--defined-only", "-j", library).split())
    includes = [f"--include={file}" for file in sorted((moved / "include").glob("*.h"))]
    headers = output("cc", "-E", "-P", *includes, "-x", "c", os.devnull)
    declared = set(re.findall(r'visibility\("default"\)\)\)[^(;]*?(\w+)\(', headers))
    assert "ad_connect" in exported
    assert exported == declared
    assert [name for name in exported if not name.startswith("ad_")] == []
