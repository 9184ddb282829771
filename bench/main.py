#!/usr/bin/env python3
"""Measures arrayd beside the peers that are installed, and ends with a table of the goals.

Fails if a result is wrong or a goal is missed. docs/performance.md describes the method.
"""

import argparse
import json
import os
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import bandwidth
import crowd
import distance
import network
import novelty
import operations
import scale
import sharing
import startup
import two_cores
import workloads
from libraries import COMPILING, EAGER, TITLES, is_installed, modules
from programs import PROGRAMS
from results import Score
from setting import Bench, local_daemon

PARTS = {
    "workloads": workloads.report,
    "bandwidth": bandwidth.report,
    "large": operations.report_large,
    "small": operations.report_small,
    "crowd": crowd.report,
    "startup": startup.report,
    "novelty": novelty.report,
    "transfers": operations.report_transfers,
    "network": network.report,
    "distance": distance.report,
    "sharing": sharing.report,
    "scale": scale.report,
    "two_cores": two_cores.report,
}
GPU_PEERS = ["cupy", "torch", *COMPILING]


def positive(word: str) -> float:
    if not 0 < float(word) < float("inf"):
        raise ValueError(word)
    return float(word)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    add("--build", type=Path, required=True, help="the build tree")
    add("--device", help="by default the daemon's best")
    add(
        "--peer",
        action="append",
        choices=EAGER + COMPILING,
        help="repeatable; by default the installed ones on a GPU, else numpy",
    )
    add("--only", action="append", choices=PROGRAMS, metavar="PROGRAM", help="of the workloads")
    add("--no-opencl", action="store_true", help="leave out OpenCL on the same card")
    add("--size", type=positive, default=1.0, help="multiplies the large arrays' sizes")
    add("--repeats", type=int, choices=range(1, 1000), default=5, metavar="N", help="of a timing")
    add("--warm-up", type=positive, default=0.5, metavar="SECONDS", help="before each timing")
    add("--seconds", type=positive, help="for which processes loop; 1 on a GPU, else 3")
    add("--json", type=Path, metavar="FILE", help="also write the results there, for report.py")
    return parser


def choose_peers(bench: Bench, wanted: list[str] | None) -> None:
    for name in sorted(set(wanted or (GPU_PEERS if bench.on_gpu else [])), key=list(TITLES).index):
        if not is_installed(name):
            bench.results.note(f"{TITLES[name]} is left out: it needs {', '.join(modules(name))}.")
        elif name == "cupy" and not bench.on_gpu:
            bench.results.note("CuPy is left out: it needs a CUDA device.")
        else:
            bench.peers.append(name)
    if not bench.eager_peers:
        bench.peers.insert(0, "numpy")


def set_up(parser: argparse.ArgumentParser, options: argparse.Namespace) -> Bench:
    build = options.build.resolve()
    with local_daemon(build, ["cpu"] if options.device == "cpu" else []) as daemon:
        info = json.loads(daemon.arrayctl("info", "--json"))
    devices = {device["name"]: device["description"] for device in info["devices"]}
    device = options.device or info["default_device"]
    if device not in devices:
        parser.error(f"no device {device} among {', '.join(devices)}")
    if device.startswith("cuda") and device != "cuda:0":
        parser.error("the peers use the first card: choose another with CUDA_VISIBLE_DEVICES")

    bench = Bench(
        build, device, None, [], options.size, options.repeats, options.warm_up,
        options.seconds or (1 if device == "cuda:0" else 3), options.only or list(PROGRAMS),
    )  # fmt: skip
    if not bench.on_gpu:
        bench.results.note(f"{device} is not a CUDA device, so the goals for one are not judged.")
    elif not options.no_opencl:
        model = devices[device].split(",")[0]
        twins = (name for name in devices if name.startswith("opencl") and model in devices[name])
        if not (twin := next(twins, None)):
            bench.results.note("OpenCL is left out: it does not offer the same card.")
        bench.twin = twin
    choose_peers(bench, options.peer)

    used = (name for name in devices if name in (device, bench.twin, "cpu"))
    bench.results.setting = [f"{name}: {devices[name]}" for name in used]
    return bench


def run_part(bench: Bench, name: str) -> None:
    start = time.perf_counter()
    try:
        PARTS[name](bench)
    except (Exception, KeyboardInterrupt) as error:
        traceback.print_exc()
        bench.results.fault(f"The part {name} failed: {error!r}")
        bench.results.scores.append(Score(f"The part {name}", "", "", None, "", "FAILED"))
        if isinstance(error, KeyboardInterrupt):
            raise
    print(f"({name} took {time.perf_counter() - start:.0f} s)", flush=True)


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part {', '.join(unknown)} among {', '.join(PARTS)}")
    bench = set_up(parser, options)
    package = str(bench.build / "python")
    sys.path.insert(0, package)
    with tempfile.TemporaryDirectory(prefix="bench-") as caches, suppress(KeyboardInterrupt):
        os.environ.update(
            PYTHONPATH=os.pathsep.join(filter(None, [package, os.environ.get("PYTHONPATH")])),
            TORCHINDUCTOR_CACHE_DIR=caches,  # empty, so that novelty's expressions are new to it
            XLA_PYTHON_CLIENT_PREALLOCATE="false",
        )
        for name in options.parts or PARTS:
            run_part(bench, name)
            if options.json:  # in case a peer crashes this process later
                bench.results.save(options.json)
    loaded = (name for name in EAGER + COMPILING if name in sys.modules and "." not in name)
    bench.results.setting += [f"{TITLES[name]} {sys.modules[name].__version__}" for name in loaded]
    if options.json:
        bench.results.save(options.json)
    bench.results.show_summary()
    return 0 if bench.results.passed() else 1


if __name__ == "__main__":
    sys.exit(main())
