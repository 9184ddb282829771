"""bash offers what the programs take."""

import os
import re
import subprocess

import pytest

# As bash calls it: with the program, and what follows the last break between words.
SCRIPT = """
    source "$1"
    COMP_LINE=$2 COMP_POINT=${#2}
    read -r _ _ function _ < <(complete -p "${2%% *}")
    "$function" "${2%% *}" "${2##*[ =:]}"
    printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture
def complete(prefix, folder):
    (folder / "points.npy").touch()
    (folder / "plots").mkdir()

    def offers(line):
        file = prefix / "share/bash-completion/completions" / line.split()[0]
        environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
        command = ["bash", "-c", SCRIPT, "bash", file, line]
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        assert (result.returncode, result.stderr) == (0, b"")
        return set(result.stdout.decode().split())

    return offers


def help_of(prefix, program):
    return subprocess.check_output([prefix / "bin" / program, "--help"], text=True)


@pytest.mark.parametrize("program", ["arrayd", "arrayctl"])
def test_every_option_in_the_help_is_offered(prefix, complete, program):
    named = set(re.findall(r"(?:^  |, )(--[a-z-]+)", help_of(prefix, program), re.MULTILINE))
    assert len(named) > 5
    assert complete(f"{program} --") == named


def test_every_command_in_the_help_is_offered(prefix, complete):
    commands = re.findall(r"^  ([a-z]+)", help_of(prefix, "arrayctl"), re.MULTILINE)
    assert complete("arrayctl ") == set(commands)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("arrayctl to", "token top"),
        ("arrayctl --address unix:/a\\ b --json st", "status"),
        ("arrayctl --address=tls://host:1 token ", "add list revoke"),
        ("arrayctl token add ada --a", "--address --as"),
        ("arrayctl token list --a", "--address"),
        ("arrayctl kill --user roo", "root"),
        ("arrayctl put p", "plots points.npy"),
        ("arrayctl get p", ""),
        ("arrayctl get name po", "points.npy"),
        ("arrayd --config=po", "points.npy"),
        ("arrayd --check --state-dir p", "plots"),
        ("arrayd --listen unix:pl", "plots"),
        ("arrayd --memory-limit ", ""),
        ("arrayd --memory-limit 8G --che", "--check"),
    ],
)
def test_words(complete, line, expected):
    assert complete(line) == set(expected.split())


@pytest.mark.parametrize("flag", ["--log-level", "--kernels"])
def test_the_values_offered_are_taken(prefix, complete, flag):
    values = complete(f"arrayd {flag} ")
    assert len(values) > 2
    for value in values:
        command = [prefix / "bin/arrayd", "--config", os.devnull, flag, value, "--check"]
        subprocess.run(command, check=True)
