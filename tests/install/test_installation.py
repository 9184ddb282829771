"""What `cmake --install` leaves works without the build tree."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
sys.path.insert(0, str(SOURCE / "tests/support"))
from local_daemon import local_daemon  # noqa: E402


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def test_the_daemon_runs_under_the_sample_configuration(prefix):
    sample = str(prefix / "share/arrayd/arrayd.conf")
    with local_daemon(prefix, ["cpu"], ["--config", sample]) as daemon:
        assert "cpu" in daemon.arrayctl("info")


def test_the_sample_has_a_quota_and_its_comments_parse(prefix, folder):
    text = (prefix / "share/arrayd/arrayd.conf").read_text()
    assert re.search(r"^user-quota = \d\d%$", text, re.MULTILINE)
    keys = re.findall(r"^#?([a-z-]+) = ", text.partition("[user ")[0], re.MULTILINE)
    assert len(keys) == len(set(keys))
    file = folder / "arrayd.conf"
    command = [prefix / "bin/arrayd", "--config", file, "--check"]
    file.write_text(re.sub(r"^#(?=[a-z[])", "", text, flags=re.MULTILINE))
    assert "no mistakes" in output(*command)
    file.write_text("\nuser-quota = half\n")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "arrayd.conf:2: user-quota" in result.stderr


@pytest.mark.parametrize(
    ("program", "pages"),
    [("arrayctl", ["man1/arrayctl.1"]), ("arrayd", ["man5/arrayd.conf.5", "man8/arrayd.8"])],
)
def test_man_pages_are_sound_and_hold_the_help(prefix, program, pages):
    paths = [prefix / "share/man" / page for page in pages]
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=1000n", *paths]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    manual = " ".join(result.stdout.split())
    lines = re.findall(r"^  +(.*)", output(prefix / "bin" / program, "--help"), re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        assert " ".join(line.removeprefix("--").split()) in manual
