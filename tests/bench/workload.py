"""Generates and builds the benchmark's modules and libraries. What is built is kept."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

NVCC = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
# NVCC may be a script that forwards to the toolkit.
PLAN = subprocess.run(
    [NVCC, "--dryrun", "-dlink", "input.o"], capture_output=True, text=True, check=True
)
CUDA = Path(re.findall(r"_HERE_=(.*)", PLAN.stderr)[0]).resolve().parent
CUDA_LIB = next(CUDA.glob("lib*/libcudadevrt.a")).parent
CORES = len(os.sched_getaffinity(0))
FUNCTIONS = 48
PER_LIBRARY = 10
# Libraries that share nothing keep their own images, and would leave the measured link no work.
LEAVE_TO_PROGRAM = "--no-image"


@dataclass
class Workload:
    folder: Path
    archs: list[str]
    objects: list[str]
    libraries: list[str]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def for_all(function: Callable[[int], None], numbers: Iterable[int]) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(function, numbers))


def gencodes(archs: list[str]) -> list[str]:
    return [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]


def callees(index: int) -> set[int]:
    return {max(index - 1, 0), index // 2}


def plain_source(index: int) -> str:
    """Functions that call each other and other modules, and a kernel that reaches them all."""
    name, others = f"m{index:04}", [f"m{other:04}" for other in sorted(callees(index))]
    lines = [f"__device__ float {other}_f0(float);" for other in others]
    lines.append(f"__device__ float {name}_bias;")
    for f in range(FUNCTIONS):
        call = f"{others[f % len(others)] if f % 4 == 1 else name}_f0(x)" if f else f"{name}_bias"
        lines.append(
            f"__noinline__ __device__ float {name}_f{f}(float x) {{\n"
            f"  for (int i = 0; i < {f % 5 + 2}; i++) x = x * {f + 1}e-2f + __sinf(x + i);\n"
            f"  return x + {call};\n}}"
        )
    total = " + ".join(f"{name}_f{f}(*out)" for f in range(FUNCTIONS))
    lines.append(f"__global__ void {name}_kernel(float *out) {{ *out = {total}; }}")
    lines.append(f'extern "C" void {name}_run(float *out) {{ {name}_kernel<<<1, 1>>>(out); }}')
    return "\n".join(lines) + "\n"


def thrust_source(index: int) -> str:
    kind = ["int", "float", "double", "long"][index % 4]
    return f"""#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
{kind} work{index}(thrust::device_vector<{kind}> &values) {{
  thrust::sort(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  return thrust::reduce(values.begin(), values.end());
}}
"""


def compile_modules(
    folder: Path, count: int, flags: list[str], source: Callable[[int], str]
) -> None:
    def compile_one(index: int) -> None:
        path = folder / f"m{index:04}.cu"
        if not path.with_suffix(".o").exists():
            path.write_text(source(index))
            run(NVCC, "-dc", "-Xcompiler=-fPIC", *flags, path, "-o", path.with_suffix(".o"))

    folder.mkdir(exist_ok=True)
    for_all(compile_one, range(count))


def library_needs(number: int, size: int) -> list[int]:
    modules = range(number * size, (number + 1) * size)
    return sorted({other // size for index in modules for other in callees(index)} - {number})


def link_libraries(folder: Path, count: int, archs: list[str], *options: str) -> Workload:
    size = PER_LIBRARY if count >= 2 * PER_LIBRARY else 1
    objects = [str(folder / f"m{index:04}.o") for index in range(count)]
    libraries = [str(folder / f"lib{count}_{number}.so") for number in range(count // size)]
    for number, library in enumerate(libraries):
        needs = [libraries[other] for other in library_needs(number, size)]
        own = objects[number * size : (number + 1) * size]
        run("rdclink", "wrap", *options, "g++", "-shared", *own, *needs, "-o", library)
    return Workload(folder, archs, objects, libraries)


def plain(count: int, archs: list[str]) -> Workload:
    folder = Path("sm_" + "_".join(archs)).resolve()
    compile_modules(folder, count, [*gencodes(archs), "-Xfatbin=-compress-all"], plain_source)
    return link_libraries(folder, count, archs)


def thrust(count: int) -> Workload:
    folder = Path("thrust").resolve()
    compile_modules(folder, count, gencodes(["90"]), thrust_source)
    return link_libraries(folder, count, ["90"], LEAVE_TO_PROGRAM)


def cloned(count: int) -> Workload:
    """Too many to compile: ten uncompressed modules, repeated under other names."""
    models, folder = Path("models").resolve(), Path("clones").resolve()
    compile_modules(
        models, PER_LIBRARY, [*gencodes(["90"]), "-Xfatbin=-compress=false"], plain_source
    )
    folder.mkdir(exist_ok=True)
    for index in range(count):
        model = (models / f"m{index % PER_LIBRARY:04}.o").read_bytes()
        clone = re.sub(rb"m000(?=\d_)", b"m%03d" % (index // PER_LIBRARY), model)
        (folder / f"m{index:04}.o").write_bytes(clone)
    return link_libraries(folder, count, ["90"], LEAVE_TO_PROGRAM)
