"""The options of the tests that draw one case for each seed."""

import argparse
import os


def parser_for_seeds(program: str, description: str | None, case: str) -> argparse.ArgumentParser:
    """`case` is what a seed gives, such as "graph"."""
    parser = argparse.ArgumentParser(prog=program, description=description)
    add = parser.add_argument
    add("--seed", type=int, default=1, help=f"that of the first {case}")
    add("--count", type=int, default=1, help=f"how many {case}s")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help=f"{case}s at once")
    add("--seconds", type=float, default=float("inf"), help=f"start no {case} after this time")
    add("--keep", action="store_true", help=f"keep the folder of each {case}")
    return parser
