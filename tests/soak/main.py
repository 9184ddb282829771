"""Runs a crowd of mixed clients against one daemon, mistreats them, and checks every result."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
FEWEST_CLIENTS = 20


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./run soak", description=__doc__)
    add = parser.add_argument
    add("--minutes", type=float, default=20, help="how long (default: 20)")
    add("--clients", type=int, default=200, help="how many at once (default: 200)")
    add("--device", default="cpu", help="such as cuda:0 (default: cpu)")
    add("--seed", type=int, default=time.time_ns() % 10**6, help="of the data and the choices")
    add("--build", type=Path, default=HERE.parents[1] / "build", help="the build tree")
    add("--daemon-build", type=Path, help="another tree for the daemon, such as build-asan")
    arguments = parser.parse_args()
    if arguments.clients < FEWEST_CLIENTS:
        parser.error(
            f"--clients must be at least {FEWEST_CLIENTS}, so that there is one of each kind"
        )
    if not arguments.minutes > 0:
        parser.error("--minutes must be above 0")
    return arguments


def main():
    arguments = parse_arguments()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy starts threads that a fork would lose
    os.environ["ARRAYD_CONNECT_TIMEOUT"] = "120"  # a client may be stopped while it connects
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))  # ends the children too
    sys.path[1:1] = [str(HERE.parent / "support"), str(arguments.build.resolve() / "python")]
    from soak import soak

    return soak(arguments)


if __name__ == "__main__":
    sys.exit(main())
