"""What the daemon's process holds, and the rule that says whether that is flat.

The first third of a run is warm-up. A gauge is flat if its lower quartile over the last third is
at most its allowance above that over the second: bursts of work come and go above that floor, and a
leak lifts it. A run of under five minutes is warm-up throughout, since libraries, kernels and
threads are still arriving. Its gauges are shown and not judged.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SHORTEST_JUDGED_SECONDS = 300
# A constant and a share. A device's worker may open any of its seven threads late.
ALLOWANCES = {"resident MiB": (8, 0.03), "descriptors": (8, 0.03), "threads": (7, 0)}


def descriptors(pid):
    names = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            names.append(os.readlink(descriptor))
    return names


def connections(pid):
    """Sockets, and the memory that is shared through them."""
    return sum(name.startswith(("socket:", "/memfd:arrayd")) for name in descriptors(pid))


def measure(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return {
        "resident MiB": int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024,
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": len(os.listdir(f"/proc/{pid}/task")),
    }


@dataclass
class Trend:
    name: str
    thirds: list[float]
    most: float | None  # for the last third, unless the run is too short to judge

    @property
    def has_grown(self):
        return self.most is not None and self.thirds[2] > self.most

    def __str__(self):
        verdict = "too short a run to judge" if self.most is None else f"at most {self.most:.0f}"
        return f"{self.name} by thirds: {', '.join(f'{x:.0f}' for x in self.thirds)} ({verdict})"


def trend(name, values, seconds):
    """Takes at least three values, spread evenly over the run."""
    count = len(values)
    thirds = [sorted(values[i * count // 3 : (i + 1) * count // 3])[count // 12] for i in range(3)]
    constant, share = ALLOWANCES[name]
    most = thirds[1] * (1 + share) + constant
    return Trend(name, thirds, most if seconds >= SHORTEST_JUDGED_SECONDS else None)
