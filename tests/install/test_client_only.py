"""The client builds without the daemon's libraries, and keeps to POSIX outside one file."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2]
sys.path.insert(0, str(SOURCE / "tests/support"))
from local_daemon import local_daemon  # noqa: E402

STANDARD_HEADERS = """
    arpa/inet assert ctype curses dirent dlfcn errno fcntl float inttypes libgen limits locale math
    netdb netinet/in netinet/tcp poll pthread pwd sched signal stdalign stdarg stdatomic stdbool
    stddef stdint stdio stdlib string strings sys/mman sys/resource sys/socket sys/stat sys/types
    sys/uio sys/un sys/wait term time unistd""".split()
# The C library declares these even to a program that asks for POSIX alone.
LINUX_NAMES = r"\b(SOCK_(CLOEXEC|NONB)|MSG_(CMSG|DONTWAIT|MORE)|CLOCK_BOOT|TCP_(KEEP|USER|INFO))"


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def test_one_file_holds_what_is_not_posix():
    files = [path for top in ("client", "proto", "tls") for path in (SOURCE / top).rglob("*.[ch]")]
    files.remove(SOURCE / "client/src/platform_linux.c")
    for path in files:
        text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        headers = re.findall(r"#include <(?!openssl/|msgpack|Python|arrayd)(.*)\.h>", text)
        assert set(headers) <= set(STANDARD_HEADERS), path
        assert not re.findall(LINUX_NAMES, text), path


def test_it_builds_installs_and_computes(prefix, folder):
    """pkg-config is shown only the libraries that a client may use."""
    tree, client, known = folder / "build", folder / "client", folder / "pkgconfig"
    known.mkdir()
    for place in output("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
        for name in ("msgpack*", "libssl", "libcrypto", "ncurses", "tinfo"):
            for file in Path(place).glob(f"{name}.pc"):
                shutil.copy(file, known)
    options = ["-DARRAYD_DAEMON=OFF", "-DARRAYD_WERROR=ON", "-DCMAKE_BUILD_TYPE=None"]
    options.append(f"-DPython3_EXECUTABLE={sys.executable}")
    output(
        "cmake", "-S", SOURCE, "-B", tree, *options, env={**os.environ, "PKG_CONFIG_LIBDIR": known}
    )
    output("cmake", "--build", tree, "--parallel", "2")
    output("cmake", "--install", tree, "--prefix", client)

    assert [path.name for path in (client / "bin").iterdir()] == ["arrayctl"]
    for file in (client / "lib/libarrayd.so", tree / "python/arrayd/_core.abi3.so"):
        needed = re.findall(r"NEEDED.*\[lib([a-z]+)", output("readelf", "--dynamic", file))
        assert "c" in needed
        assert set(needed) <= {"c", "m", "msgpack", "msgpackc", "ssl", "crypto"}

    with local_daemon(prefix, ["cpu"]) as daemon:
        environment = {
            **os.environ,
            "ARRAYD_ADDRESS": daemon.tcp_address,
            "ARRAYD_TOKEN": daemon.arrayctl("token", "add", "laptop").strip(),
            "PYTHONPATH": tree / "python",
        }
        program = "import arrayd; print(arrayd.arange(100).sum())"
        assert output(sys.executable, "-c", program, env=environment) == "4950\n"
        assert "token:laptop" in output(client / "bin/arrayctl", "info", env=environment)
