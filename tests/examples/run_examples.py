#!/usr/bin/env python3
"""Runs the examples on $ARRAYD_TEST_DEVICE and checks what they print."""

import argparse
import gzip
import math
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))
from local_daemon import local_daemon  # noqa: E402

Data = np.typing.NDArray[Any]
DEVICE = os.environ.get("ARRAYD_TEST_DEVICE", "cpu")
options = argparse.Namespace()


def reference_inertia(data: Data, k: int) -> float:
    """Lloyd's algorithm in float64, from the first k rows."""
    points = data.reshape(len(data), -1).astype(np.float64)
    points -= points.mean(axis=0)
    centres, labels = points[:k].copy(), np.full(len(points), -1)
    while True:
        previous, labels = labels, ((centres**2).sum(axis=1) - 2 * (points @ centres.T)).argmin(1)
        if np.array_equal(previous, labels):
            return float(((points - centres[labels]) ** 2).sum())
        members = labels == np.arange(k)[:, None]
        used = members.any(axis=1)
        centres[used] = members[used].astype(float) @ points / members[used].sum(1, keepdims=True)


def numbers(pattern: str, text: str) -> list[float]:
    return [float(found) for found in re.findall(pattern, text)]


class WithDaemon(unittest.TestCase):
    def setUp(self) -> None:
        self.daemon = self.enterContext(local_daemon(options.build, [DEVICE]))

    def start(self, name: str, *arguments: object, **variables: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [options.build / name, *map(str, arguments)],
            env={**self.daemon.environment(DEVICE), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> str:
        output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def save(self, data: Data) -> Path:
        np.save(self.daemon.folder / "points.npy", data)
        return self.daemon.folder / "points.npy"

    def check_inertia(self, output: str, data: Data, k: int, tolerance: float) -> float:
        self.assertIn(f"{len(data)} points in {k} clusters on {DEVICE}", output)
        [inertia], expected = numbers(r"inertia (\S+)", output), reference_inertia(data, k)
        self.assertAlmostEqual(inertia, expected, delta=tolerance * expected)
        return expected


class Programs(WithDaemon):
    def test_hello(self) -> None:
        output = self.finish(self.start("examples/hello"))
        self.assertRegex(output, f"(?m)^{DEVICE} ")
        # Like NumPy, it prints exponents when one number is far smaller than another.
        text = output.partition(f"on {DEVICE}, from")[2]
        least, most, *values = numbers(r"\d\.\d*(?:e-\d+)?", text)
        self.assertEqual(len(values), 5)
        self.assertAlmostEqual(min(values), least, delta=6e-5)
        self.assertAlmostEqual(max(values), most, delta=6e-5)

    def test_pi(self) -> None:
        [estimate] = numbers(r"about (\S+),", self.finish(self.start("examples/pi", 4_000_000)))
        deviation = math.sqrt(math.pi * (4 - math.pi) / 4_000_000)
        self.assertAlmostEqual(estimate, math.pi, delta=5 * deviation)
        self.assertIn("usage", self.finish(self.start("examples/pi", "many"), 2))

    def test_bare_client(self) -> None:
        expected = ((np.arange(300_000).reshape(-1, 3) + 0.5) * [1, 10, 100]).sum(axis=0)
        token = self.daemon.arrayctl("token", "add", "bare").strip()
        remote = {"ARRAYD_ADDRESS": self.daemon.tcp_address, "ARRAYD_TOKEN": token}
        command = [sys.executable, ROOT / "examples/bare_client.py"]
        for variables in ({}, remote, {**remote, "ARRAYD_TOKEN": "wrong"}):
            environment = {**self.daemon.environment(DEVICE), **variables}
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
            if "wrong" in variables.values():
                self.assertRegex(result.stderr, "^denied: ")
            else:
                self.assertEqual(numbers(r"\S+", result.stdout), list(expected), result.stderr)
        del environment["ARRAYD_ADDRESS"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertRegex(result.stderr, "^ARRAYD_ADDRESS must be ")

    def test_kmeans(self) -> None:
        rng = np.random.default_rng(1)
        blobs = rng.normal(size=(600, 2, 3)) + 8 * rng.integers(0, 4, (600, 1, 1))
        tables: dict[str, Data] = {
            "far from the origin": (blobs + 100_000).astype(np.float32),
            "an empty cluster": np.array([0, 0, 0, 0, -1, 1, 10, 12, -10, -12], np.int16),
            "float64": blobs,
        }
        for name, data in tables.items():
            with self.subTest(name):
                output = self.finish(self.start("examples/kmeans", self.save(data), 4))
                self.check_inertia(output, data, 4, 1e-5)

    def test_kmeans_says_what_is_wrong(self) -> None:
        rows: list[tuple[Data, str]] = [
            (np.ones((2, 3)), "at least K rows"),
            (np.ones(()), "at least K rows"),
            (np.ones(5, complex), "real"),
            (np.full(5, np.nan), "finite"),
        ]
        for data, text in rows:
            self.assertIn(text, self.finish(self.start("examples/kmeans", self.save(data), 3), 1))
        missing = self.daemon.folder / "missing.npy"
        self.assertIn(str(missing), self.finish(self.start("examples/kmeans", missing, 3), 1))
        self.assertIn("usage", self.finish(self.start("examples/kmeans", missing, 0), 2))

    def test_no_daemon_at_the_address(self) -> None:
        path = self.daemon.folder / "nobody"
        for command in (["hello"], ["pi"], ["kmeans", "points.npy", "3"]):
            process = self.start(
                f"examples/{command[0]}", *command[1:], ARRAYD_ADDRESS=f"unix:{path}"
            )
            self.assertIn(str(path), self.finish(process, 1))


class FashionMnist(WithDaemon):
    def test_eight_clients_at_once(self) -> None:
        with gzip.open(options.data / "t10k-images-idx3-ubyte.gz") as file:
            images = np.frombuffer(file.read(), np.uint8, offset=16).reshape(10_000, 28, 28)
        path = self.save(images)
        token = self.finish(self.start("bin/arrayctl", "token", "add", "remote")).strip()
        remote = {"ARRAYD_ADDRESS": self.daemon.tcp_address, "ARRAYD_TOKEN": token}

        # Each has its own K, so that an answer meant for another cannot pass.
        clients = {k: self.start("examples/kmeans", path, k) for k in range(3, 10)}
        clients[10] = self.start("examples/kmeans", path, 10, **remote)
        for k, output in [(k, self.finish(client)) for k, client in clients.items()]:
            expected = self.check_inertia(output, images, k, 1e-3)
            print(f"{output.strip()}; NumPy has {expected:.9g}")


class Demo(unittest.TestCase):
    def test_it_computes_and_cleans_up(self) -> None:
        output = subprocess.check_output([ROOT / "examples/demo.sh", options.build], text=True)
        estimates = numbers(r"pi is about (\S+),", output)
        self.assertEqual([round(estimate, 2) for estimate in estimates], [3.14] * 4)
        [socket] = re.findall(r"daemon at unix:(\S+)", output)
        self.assertFalse(Path(socket).parent.exists())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build tree")
    parser.add_argument(
        "--data",
        type=Path,
        default="/usr/share/datasets/fashion-mnist",
        help="the folder with t10k-images-idx3-ubyte.gz, from Debian's dataset-fashion-mnist",
    )
    parser.add_argument("tests", nargs="*", help="Programs, FashionMnist or Demo; all by default")
    parser.parse_args(namespace=options)
    unittest.main(argv=[sys.argv[0], *options.tests])
