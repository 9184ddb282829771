"""Records the built release in releases/VERSION, which it replaces. Other releases stay."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(1, str(HERE.parent / "support"))

import names  # noqa: E402
import script  # noqa: E402
import state  # noqa: E402
from local_daemon import local_daemon  # noqa: E402

# A value for each kind of setting in `arrayd --help`. Any other setting gets its default.
VALUES = {
    "": "yes",
    "ADDRESS": "unix:/run/arrayd/{key}.sock",
    "COUNT": "2",
    "DURATION": "90s",
    "FOLDER": "/srv/arrayd/{key}",
    "GROUP": "root",
    "HOST:PORT": "127.0.0.1:9420",
    "SIZE": "8G",
    "USER,KEY=VALUE": "token:ada,quota=50%,weight=2",
}


def settings(build):
    usage = names.output(build / "bin/arrayd", "--help")
    listing = usage.partition("Settings:\n")[2].partition("\n\n")[0]
    for key, kind, text in re.findall(r"^  --(\S+) ?(.*)\n(.*)", listing, re.MULTILINE):
        value = VALUES.get(kind) or re.search(r"\(default: (.*?)\)", text)[1]
        yield f"{key} = {value.format(key=key)}\n"
    yield "\n[user token:bob]\nquota = none\nweight = 3\n"


def record_state(xp, daemon, folder):
    tokens = {
        state.OWNER: daemon.arrayctl("token", "add", state.OWNER).strip(),
        state.OTHER_TOKEN: daemon.arrayctl(
            "token", "add", state.OTHER_TOKEN, "--as", state.OTHER_USER.removeprefix("unix:")
        ).strip(),
    }
    xp.connect(daemon.tcp_address, token=tokens[state.OWNER])
    for name, x in state.ARRAYS.items():
        xp.publish(name, xp.asarray(x), public=name == state.PUBLIC_NAME, persist=True)
    tar = ["tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", folder / "state.tar.gz"]
    subprocess.run([*tar, "-C", daemon.folder, "state"], check=True)
    contents = {"tokens": tokens, "arrays": sorted(state.ARRAYS)}
    (folder / "state.json").write_text(json.dumps(contents) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    build = parser.parse_args().build.resolve()
    sys.path.insert(1, str(build / "python"))
    import arrayd as xp

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "release")
        folder.mkdir()
        names.save(names.collect(build), folder / "names.txt")
        (folder / "arrayd.conf").write_text("".join(settings(build)))
        command = [build / "bin/arrayd", "--check", "--config", folder / "arrayd.conf"]
        subprocess.run(command, check=True)
        with local_daemon(build, ["cpu"], ["--persist-floor", "0"]) as daemon:
            lines = [json.dumps(x, separators=(",", ":")) for x in script.converse(daemon.address)]
            (folder / "conversation.jsonl").write_text("\n".join(lines) + "\n")
        with local_daemon(build, ["cpu"], ["--persist-floor", "0"]) as daemon:
            record_state(xp, daemon, folder)

        target = HERE / "releases" / xp.__version__
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(folder, target)
    print(f"recorded {target}")


if __name__ == "__main__":
    main()
