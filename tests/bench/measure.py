"""Times commands in turn, and gives medians."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass
class Figures:
    wall: float  # milliseconds
    peak: float  # MiB, of the largest process

    def __str__(self) -> str:
        return f"{self.wall:.0f} ms, {self.peak:.0f} MiB"


def once(command: list[str], status: int = 0) -> Figures:
    """The peak comes from GNU time, since a child of Python starts with Python's."""
    start = time.perf_counter()
    process = subprocess.Popen(
        ["time", "-qf%M", "-opeak", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if status else None,
    )
    if process.wait() != status:
        sys.exit(f"failed: {' '.join(command[:12])}")
    wall = (time.perf_counter() - start) * 1e3
    return Figures(wall, int(Path("peak").read_text()) / 1024)


def in_turn(sides: Mapping[str, Callable[[], Figures]], rounds: int) -> dict[str, Figures]:
    """The first round warms the file cache, and does not count."""
    runs = [{name: side() for name, side in sides.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Figures(
            statistics.median(r[name].wall for r in runs),
            statistics.median(r[name].peak for r in runs),
        )
        for name in sides
    }


def commands_in_turn(commands: dict[str, list[str]], rounds: int) -> dict[str, Figures]:
    return in_turn({name: partial(once, command) for name, command in commands.items()}, rounds)
