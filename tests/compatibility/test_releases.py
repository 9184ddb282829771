"""This build still accepts what each recorded release did."""

import json
import re
import subprocess

import names
import numpy as np
import pytest
import state
from conversation import matches, replay
from local_daemon import local_daemon

import arrayd as xp


@pytest.fixture(scope="session")
def present_names(build):
    return names.collect(build)


def test_names(release, present_names):
    assert names.broken(names.load(release / "names.txt"), present_names) == []


def test_settings_as_keys_and_as_flags(build, release):
    file = release / "arrayd.conf"
    general = re.findall(r"(\S+) = (.*)", file.read_text().partition("\n[")[0])
    for arguments in ["--config", file], [f"--{key}={value}" for key, value in general]:
        subprocess.run([build / "bin/arrayd", "--check", *arguments], check=True)


def test_conversation(build, release):
    lines = map(json.loads, (release / "conversation.jsonl").read_text().splitlines())
    with local_daemon(build, ["cpu"], ["--persist-floor", "0"]) as daemon:
        assert list(replay(lines, daemon.address)) == []


def test_state_folder(build, release, tmp_path):
    subprocess.run(["tar", "-oxf", release / "state.tar.gz", "-C", tmp_path], check=True)
    contents = json.loads((release / "state.json").read_text())
    flags = ["--state-dir", str(tmp_path / "state"), "--listen", "tls://127.0.0.1:0"]
    with local_daemon(build, ["cpu"], flags) as daemon:
        tokens = json.loads(daemon.arrayctl("token", "list", "--json"))
        assert {token["name"]: token["user"] for token in tokens} == {
            state.OWNER: f"token:{state.OWNER}",
            state.OTHER_TOKEN: state.OTHER_USER,
        }
        listeners = json.loads(daemon.arrayctl("info", "--json"))["listeners"]
        tcp, tls = sorted(address for address in listeners if "://" in address)

        xp.connect(tls, token=contents["tokens"][state.OWNER])
        for name in contents["arrays"]:
            np.testing.assert_array_equal(xp.attach(name).get(), state.ARRAYS[name], strict=True)

        xp.connect(tcp, token=contents["tokens"][state.OTHER_TOKEN])
        public = xp.attach(f"token:{state.OWNER}/{state.PUBLIC_NAME}")
        assert public.tolist() == state.ARRAYS[state.PUBLIC_NAME].tolist()
        with pytest.raises(KeyError):
            xp.attach(f"token:{state.OWNER}/scalar")


def test_additions_to_names_pass_and_other_changes_fail():
    old = {"c:AD_OK": {"0"}, "python:arrayd.sum": {"axis"}}
    assert not names.broken(old, old | {"python:arrayd.sum": {"axis", "out"}, "c:AD_NEW": {"9"}})
    assert len(names.broken(old, {"c:AD_OK": {"1"}})) == 2


ONE = {"$array": np.float32(1).tobytes().hex(), "dtype": "float32"}


@pytest.mark.parametrize(
    ("recorded", "accepted", "refused"),
    [
        ({"a": None}, {"a": None, "b": 2}, [{"b": 2}, {"a": 2}, None]),
        ([1, 2], [1, 2], [[1], [1, 2, 3], [True, 2]]),
        ({"$type": "int"}, 7, ["7", None]),
        ({"$least": 16}, 32, [15]),
        ({"$includes": ["a", {"b": 1}]}, [{"b": 1, "c": 2}, "d", "a"], [["a"], [{"b": 1}]]),
        (ONE, np.float32(1.000001).tobytes(), [np.float32(1.01).tobytes(), b"", None]),
    ],
)
def test_additions_to_replies_pass_and_other_changes_fail(recorded, accepted, refused):
    assert matches(recorded, accepted)
    assert not any(matches(recorded, reply) for reply in refused)
