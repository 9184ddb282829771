"""A real sshd on loopback, with keys, configuration and a home folder of its own.

It runs without privileges, as an account that nss_wrapper makes up, so no login touches a real one.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NOBODY = 65534
USER = "visitor"
SEARCH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
SSHD, SSH = shutil.which("sshd", path=SEARCH), shutil.which("ssh")
NSS_WRAPPER = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)


@dataclass
class Server:
    folder: Path
    port: int

    @property
    def address(self) -> str:
        return f"ssh://{USER}@127.0.0.1:{self.port}"

    @property
    def path(self) -> str:
        """A PATH whose ssh reads only the configuration in the folder."""
        return f"{self.folder}/client{os.pathsep}{os.environ['PATH']}"

    def configure(self, login: str = "", client: str = "") -> None:
        """Sets shell text that runs at each login, and lines that lead the client's settings."""
        (self.folder / "login").write_text(login + "\n")
        (self.folder / "ssh_config").write_text(f"""{client}
            Host *
            IdentityFile {self.folder}/user_key
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {self.folder}/known_hosts
            GlobalKnownHostsFile /dev/null
            HostKeyAlias server
            KexAlgorithms curve25519-sha256
            """)


def why_not() -> str | None:
    if SSHD and SSH and NSS_WRAPPER:
        return None
    return "it needs ssh, sshd and nss_wrapper, which ./run test fetches on Debian"


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def furnish(folder: Path, arrayctl: Path, daemon: str, port: int, uid: int, gid: int) -> None:
    for name in ("host_key", "user_key", "other_key"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    os.chown(folder / "host_key", uid, gid)
    (folder / "known_hosts").write_text("server " + (folder / "host_key.pub").read_text())
    (folder / "passwd").write_text(f"{USER}:*:{uid}:{gid}::{folder}:{folder}/shell\n")
    (folder / "group").write_text(f"{USER}:x:{gid}:\n")
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host_key
        AuthorizedKeysFile {folder}/user_key.pub
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        PermitUserRC no
        StrictModes no
        PidFile none
        """)
    write_script(folder / "client/ssh", f'exec {SSH} -F {folder}/ssh_config "$@"')
    write_script(
        folder / "shell",
        f"export PATH={folder}/bin ARRAYD_ADDRESS={shlex.quote(daemon)}\n"
        f'. {folder}/login\nexec /bin/sh "$@"',
    )
    # The account may be unable to reach these where they are.
    (folder / "bin").mkdir()
    shutil.copy(arrayctl, folder / "bin")
    shutil.copy(str(SSHD), folder)


@contextmanager
def sshd(arrayctl: Path, daemon: str) -> Iterator[Server]:
    """Logins find this arrayctl and the daemon at unix:PATH, which is opened to the account."""
    is_root = os.getuid() == 0
    uid, gid = (NOBODY, NOBODY) if is_root else (os.getuid(), os.getgid())
    daemon_socket = Path(daemon.removeprefix("unix:"))
    os.chown(daemon_socket, uid, gid)
    daemon_socket.parent.chmod(0o711)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        folder, log = Path(name), Path(name) / "log"
        folder.chmod(0o755)
        furnish(folder, arrayctl, daemon, port, uid, gid)
        environment = {
            "LD_PRELOAD": str(NSS_WRAPPER),
            "NSS_WRAPPER_PASSWD": f"{folder}/passwd",
            "NSS_WRAPPER_GROUP": f"{folder}/group",
        }
        command = [f"{folder}/sshd", "-De", "-f", f"{folder}/sshd_config"]
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=environment, stderr=output, user=uid, group=gid) as child,
        ):
            try:
                while "listening" not in log.read_text():
                    if child.poll() is not None:
                        raise RuntimeError(f"sshd did not start:\n{log.read_text()}")
                    time.sleep(0.01)
                server = Server(folder, port)
                server.configure()
                yield server
            finally:
                child.terminate()
