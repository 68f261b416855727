"""Runs programs for one graph."""

import subprocess
from pathlib import Path

TIME_LIMIT = 120


class Failure(Exception):
    """What ends one graph, and not the run."""


def attempt(
    folder: Path, *command: str | Path, limit: int = TIME_LIMIT
) -> subprocess.CompletedProcess[str]:
    """A command that hangs ends with status 124."""
    return subprocess.run(
        ["timeout", "-k", "5", str(limit), *map(str, command)],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def run(folder: Path, *command: str | Path) -> str:
    """Returns the output of a command that must succeed without a message."""
    done = attempt(folder, *command)
    if done.returncode or done.stderr:
        words = " ".join(map(str, command))
        raise Failure(f"status {done.returncode} from {words}: {done.stdout}{done.stderr}")
    return done.stdout
