"""The benchmarks, at a tiny size on the CPU: they measure every goal, and see a wrong result."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

BENCH = Path(__file__).parents[2] / "bench"
TINY = "--device cpu --size 0.004 --repeats 1 --warm-up 0.001 --seconds 0.02 --only mlp_training"
# Every Python process of the run loads this. numpy.load reads the samples of the C program.
SABOTAGE = """
import arrayd, numpy
arrayd.tanh, arrayd.sort = arrayd.sin, arrayd.copy
load = numpy.load
numpy.load = lambda path: load(path) + ("argmax" in str(path))
"""


def bench(build, saved, *parts, **environment):
    command = [sys.executable, BENCH / "main.py", "--build", build, "--json", saved]
    done = subprocess.run(
        [*command, *TINY.split(), *parts],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert "\nSummary\n" in done.stdout, done.stderr
    return done.returncode, json.loads(saved.read_text())


@pytest.fixture(scope="module")
def saved(build, tmp_path_factory):
    path = tmp_path_factory.mktemp("bench") / "results.json"
    status, results = bench(build, path)
    assert (status, results["faults"]) == (0, [])
    return path


def test_all_is_measured_and_nothing_is_judged_out_of_its_setting(saved):
    scores = json.loads(saved.read_text())["scores"]
    assert [score["work"] for score in scores if not score["figure"]] == [
        "Against torch.compile, geometric mean",
        "Peak memory, worst",
    ]
    assert not {score["verdict"] for score in scores} & {"met", "MISSED", "FAILED"}


def test_the_report_has_tables_and_a_chart(saved):
    chart = saved.with_suffix(".svg")
    command = [sys.executable, BENCH / "report.py", saved, "--chart", chart]
    assert "\n| mlp_training | " in subprocess.check_output(command, text=True)
    assert "mlp_training" in ElementTree.parse(chart).getroot().itertext()


def test_wrong_results_fail_the_run_and_get_no_figure(build, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    path = f"{tmp_path}:{build / 'python'}"
    parts = "workloads", "bandwidth", "large", "novelty", "sharing"
    status, results = bench(build, tmp_path / "results.json", *parts, PYTHONPATH=path)
    assert status == 1
    assert [fault.partition(" on arrayd: WRONG RESULT")[0] for fault in results["faults"]] == [
        "mlp_training", "argmax", "Sort of 16,641", "A new expression", "Shares", "Latency"
    ]  # fmt: skip
    figures = {score["work"]: score["figure"] for score in results["scores"]}
    assert figures["FFT of 4,096"] and not figures["Sort of 16,641"]
