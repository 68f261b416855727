"""Compares random builds with and without rdclink. run.sh sets up the environment for this."""

import argparse
import random
import re
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from building import build, needs_of
from commands import Failure, attempt, run
from images import kernels_of
from projects import Binary, Project, Way, draw_project
from seeds import parser_for_seeds

# What a static cudart may need.
SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s)\.so|ld-linux")


def dynamic_section(file: Path) -> set[str]:
    text = run(file.parent, "readelf", "-d", file.name).replace(str(file.parent), ".")
    rows = re.findall(r"\((NEEDED|SONAME|RUNPATH|RPATH)\).*\[(.*)\]", text)
    entries = {f"{tag} {each}" for tag, value in rows for each in value.split(":")}
    return {entry for entry in entries if not SYSTEM.search(entry)}


def is_for_cudart(entry: str) -> bool:
    value = entry.split(" ", 1)[1]
    return value.startswith("libcudart.so") or (Path(value) / "libcudart.so").exists()


def may_be_shared(project: Project, binary: Binary) -> bool:
    return binary is not project.program and not binary.is_extension


def may_share_cudart(project: Project, binary: Binary) -> bool:
    is_program = binary is project.program
    return may_be_shared(project, binary) or (is_program and bool(needs_of(project, binary)))


def keeps_exported_kernels(project: Project, binary: Binary) -> bool:
    """The driver cannot supply a kernel of LTO IR later."""
    has_only_ir = binary.recipe is not None and binary.recipe.archs[0].endswith("code=lto_90")
    return has_only_ir and may_be_shared(project, binary)


def differences_in_files(project: Project, stock: Path, ours: Path) -> Iterator[str]:
    for binary in project.binaries:
        theirs, own = kernels_of(stock / binary.file), kernels_of(ours / binary.file)
        if keeps_exported_kernels(project, binary):
            exported = run(ours, "nm", "-D", "--defined-only", binary.file).split()
            own = {
                name: own[name] for name in own if name in theirs or name.split()[1] not in exported
            }
        if binary.recipe and not theirs:
            yield f"{binary.file} shows no kernels"
        elif theirs.keys() != own.keys():
            yield f"{binary.file} has other kernels: {sorted(theirs.keys() ^ own.keys())}"
        elif binary.recipe and binary.recipe.has_lto:
            # Device LTO in parts lays out code in its own order. Up to 32 registers cost nothing.
            if any(own[name].registers > max(32, theirs[name].registers) for name in own):
                yield f"{binary.file} needs more registers: {theirs} became {own}"
        elif theirs != own:
            yield f"{binary.file} has other code: {theirs} became {own}"
        before, after = dynamic_section(stock / binary.file), dynamic_section(ours / binary.file)
        changes = before ^ after
        if may_share_cudart(project, binary):
            changes = {entry for entry in changes if not is_for_cudart(entry)}
        if project.way is Way.CMAKE and binary.need:
            # CMake must choose the run path of its build tree before any link has run.
            changes = {each for each in changes if "NEEDED" in each or not is_for_cudart(each)}
        if changes:
            yield f"the dynamic section of {binary.file} differs in {sorted(changes)}"
        if binary.is_extension and (ours / binary.file).with_suffix(".rdc.a").exists():
            yield f"{binary.file} has a companion"


def draw_steps(project: Project, rng: random.Random) -> tuple[list[str], list[int | None]]:
    """The arguments of fixtures/host.c, and what it must print. Each binary is called twice."""
    waiting = [binary for binary in project.binaries if binary.recipe] * 2
    rng.shuffle(waiting)
    steps, results, calls = [], [], Counter[str]()
    for binary in waiting:
        assert binary.recipe
        name = binary.recipe.name
        steps += [rng.choice("++^") + name] * (binary.is_opened and not calls[name]) + [name]
        calls[name] += 1
        results.append(binary.recipe.result(calls[name]))
    return steps, results


def differences_at_run_time(
    steps: list[str], expected: list[int | None], stock: Path, ours: Path, has_gpu: bool
) -> Iterator[str]:
    done = attempt(ours, "env", "RDCLINK_DEBUG=1", "./run", *steps)
    usual = re.compile("uses its own image|has the newest registration code")
    yield from (line for line in done.stderr.splitlines() if not usual.search(line))
    if done.returncode:
        yield f"status {done.returncode}"
    theirs = run(stock, "./run", *steps).split() if has_gpu else []
    if has_gpu and theirs != done.stdout.split():
        yield f"{' '.join(steps)} gives {done.stdout.strip()}, and by the stock tools {theirs}"
    if any(value != str(wanted) for value, wanted in zip(theirs, expected) if wanted):
        yield f"the stock build gives {theirs}, not {expected}"


def check_seed(options: argparse.Namespace, deadline: float, seed: int) -> tuple[str, str]:
    """Returns the outcome, and a line if it failed."""
    if time.monotonic() > deadline:
        return "not started", ""
    rng = random.Random(seed)
    project, folder = draw_project(rng), Path(f"build{seed}").resolve()
    stock, ours = folder / "stock", folder / "ours"
    try:
        build(stock, project, [])
        build(ours, project, ["rdclink", "run"])
        faults = list(differences_in_files(project, stock, ours))
        faults += differences_at_run_time(*draw_steps(project, rng), stock, ours, options.gpu)
    except Failure as failure:
        faults = [str(failure)]
    if not options.keep:
        shutil.rmtree(folder)
    if not faults:
        return "the same", ""
    return "different", f"seed {seed}: {'; '.join(faults)} | {project}".replace("\n", r"\n")


def main() -> int:
    parser = parser_for_seeds("tests/stock/run.sh", __doc__, "build")
    parser.add_argument("--gpu", action="store_true", help="compare values too")
    options, start = parser.parse_args(), time.monotonic()
    check = partial(check_seed, options, start + options.seconds)
    totals = Counter({"the same": 0, "different": 0})
    with ProcessPoolExecutor(options.jobs) as executor:
        for outcome, line in executor.map(check, range(options.seed, options.seed + options.count)):
            totals[outcome] += 1
            if line:
                print(line, flush=True)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in totals.items())
    print(f"{counts}, {time.monotonic() - start:.0f} s")
    return int(totals["different"] > 0 or not totals["the same"])


if __name__ == "__main__":
    sys.exit(main())
