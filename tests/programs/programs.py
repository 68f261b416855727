"""Compares rdclink's device LTO with nvcc's two links. run.sh sets up the environment for this."""

import argparse
import os
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from commands import Failure, attempt, run
from seeds import parser_for_seeds
from sources import File, draw_files

RUN_LIMIT = 20
CUDART = [
    f"-L{os.environ['CUDA_LIB']}",
    f"-Wl,-rpath,{os.environ['CUDA_LIB']}",
    "-lcudadevrt",
    "-lcudart",
]
BY_NVCC = ["nvcc", "-dlink", "-arch=sm_90", "-w", "-Xnvlink=-w", "-Xnvlink=-disable-infos"]


class Trial:
    def __init__(self, folder: Path, files: list[File], on_gpu: bool) -> None:
        self.folder, self.files, self.on_gpu = folder, files, on_gpu
        self.objects = [f"{file.name}.o" for file in files]
        self.counts: Counter[str] = Counter()
        self.edits: dict[str, int] = {}

    def compile(self, file: File, edit: int) -> None:
        self.edits[file.name] = edit
        (self.folder / f"{file.name}.cu").write_text(file.text)
        flags = ["-dc", "-w", "-std=c++17", f"-frandom-seed={file.name}", f"-DEDIT={edit}"]
        run(self.folder, "nvcc", *flags, *file.flags, f"{file.name}.cu")

    def values(self, linked: str) -> str:
        if not self.on_gpu:
            return ""
        run(self.folder, "g++", *self.objects, linked, *CUDART, "-o", "run")
        done = attempt(self.folder, "./run", limit=RUN_LIMIT)
        return f"{done.stdout}status {done.returncode}"

    def by_nvcc(self, *options: str) -> str:
        done = attempt(self.folder, *BY_NVCC, *options, *self.objects, "-o", "theirs.o")
        return f"no link: {done.stderr}" if done.returncode else self.values("theirs.o")

    def reference(self) -> str:
        """nvlink has an internal error on some of these, unless all files are compiled for LTO."""
        values = self.by_nvcc()
        if "Internal error" in values:
            self.counts["where only nvcc's LTO links"] = 1
            whole = Trial(self.folder / "whole", self.files, self.on_gpu)
            whole.folder.mkdir(exist_ok=True)
            for file in self.files:
                whole.compile(replace(file, flags=["-arch=sm_90", "-dlto"]), self.edits[file.name])
            values = whole.by_nvcc("-dlto")
        if values and not values.endswith("status 0"):
            raise Failure(f"nvcc's own build fails: {values}")
        return values

    def link(self, output: str, *options: str) -> None:
        command = ["rdclink", "link", "-dlto", "-arch=sm_90", "--time", "--threads=1", *options]
        done = attempt(self.folder, *command, *self.objects, "-o", output)
        if done.returncode or "nvlink lost" in done.stderr:
            raise Failure(done.stderr)
        self.counts.update({"links": 1, "in parts": int("not in parts" not in done.stderr)})

    def expect(self, wanted: str, linked: str) -> None:
        got = self.values(linked)
        if got != wanted:
            raise Failure(f"{linked} gives {got!r}, and nvcc {wanted!r}")

    def compare(self, rng: random.Random) -> None:
        # Such small programs are divided only on request. Without host references, nothing folds.
        options = [f"--lto-parts={rng.choice([1000, 1000, 1000, 2])}"]
        options += rng.choice([[], ["-Xnvlink=-ignore-host-info"]])
        for file in self.files:
            self.compile(file, edit=0)
        wanted = self.reference()
        # That is nvcc's own fault, and rdclink's too where it leaves the link to nvlink.
        self.counts["where nvcc's LTO differs"] = int(self.by_nvcc("-dlto") != wanted)
        self.link("cold.o", *options)
        self.expect(wanted, "cold.o")
        self.compile(rng.choice(self.files), edit=1)
        self.link("edited.o", *options)
        self.expect(self.reference(), "edited.o")


def check_seed(options: argparse.Namespace, deadline: float, seed: int) -> tuple[Counter[str], str]:
    """Returns the counts of one program, and a line if it failed."""
    if time.monotonic() > deadline:
        return Counter({"not started": 1}), ""
    rng, folder, line = random.Random(seed), Path(f"program{seed}").resolve(), ""
    folder.mkdir()
    trial = Trial(folder, draw_files(rng), options.gpu)
    try:
        trial.compare(rng)
    except Failure as failure:
        again = f"tests/programs/run.sh{' --gpu' * options.gpu} --keep --seed {seed}"
        line = f"seed {seed}: again: {again} | {failure}".replace("\n", r"\n")
    if not options.keep:
        shutil.rmtree(folder)
    trial.counts.update(programs=1, failed=int(bool(line)))
    return trial.counts, line


def main() -> int:
    parser = parser_for_seeds("tests/programs/run.sh", __doc__, "program")
    parser.add_argument("--gpu", action="store_true", help="also run them, and compare the values")
    options, start = parser.parse_args(), time.monotonic()
    check = partial(check_seed, options, start + options.seconds)
    totals: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as executor:
        for counts, line in executor.map(check, range(options.seed, options.seed + options.count)):
            totals.update(counts)
            if line:
                print(line, flush=True)
    names = ["programs", "failed", "links", "in parts", "where nvcc's LTO differs"]
    names += ["where only nvcc's LTO links"]
    names += ["not started"] * ("not started" in totals)
    print(
        *(f"{totals[name]} {name}" for name in names), f"{time.monotonic() - start:.0f} s", sep=", "
    )
    return int(totals["failed"] > 0 or totals["programs"] == 0)


if __name__ == "__main__":
    sys.exit(main())
