"""A throwaway system, in which root may install packages and the checkout is out of reach."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jobs import JOB

SOURCE = Path(__file__).resolve().parents[2]
UNSHARE = ["unshare", "--mount", "--propagation=private", "--pid", "--kill-child"]
ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/tmp",
    "DEBIAN_FRONTEND": "noninteractive",
    **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")},
}


@dataclass
class Machine:
    holder: int
    folder: Path

    @property
    def shared(self):
        """Its /mnt, where commands start. It holds a copy of job/, and anyone may write there."""
        return self.folder / "shared"

    def start(self, script, user=None, **options):
        spaces = f"/proc/{self.holder}/ns"
        command = ["nsenter", f"--mount={spaces}/mnt", f"--pid={spaces}/pid_for_children"]
        command += ["chroot", self.folder / "root"]
        if user:
            command += ["setpriv", f"--reuid={user}", "--regid=nogroup", "--init-groups"]
        command += ["sh", "-ec", f"cd /mnt; {script}"]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        return subprocess.Popen(command, env=ENVIRONMENT, text=True, **options)

    def run(self, script, user=None):
        """Gives the output of a shell script that must succeed."""
        with self.start(script, user) as process:
            text = process.communicate()[0]
        assert process.returncode == 0, f"{script}\n{text}"
        return text

    def fetch(self, *packages):
        self.run("apt-get -qq update")
        self.run(f"apt-get -qq install --no-install-recommends {' '.join(packages)}")

    def start_daemon(self, command, user):
        """Returns once it listens. It ends with the machine."""
        self.run(
            f"""{command} >/tmp/daemon.log 2>&1 &
            until grep -qs 'listening on' /tmp/daemon.log; do
                kill -0 $! || {{ cat /tmp/daemon.log; exit 1; }}
                sleep 0.05
            done""",
            user,
        )


def can_make_machines():
    return os.geteuid() == 0 and subprocess.run([*UNSHARE, "true"], check=False).returncode == 0


@contextmanager
def copy_of(base, *hidden):
    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        command = [*UNSHARE, Path(__file__).with_suffix(".sh"), base, name, SOURCE, *hidden]
        shutil.copytree(JOB, f"{name}/shared")
        os.chmod(f"{name}/shared", 0o777)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as holder:
            assert holder.stdout.readline() == "ready\n"
            machine = Machine(holder.pid, Path(name))
            machine.run(f"test ! -e '{SOURCE}/CMakeLists.txt'")
            yield machine
