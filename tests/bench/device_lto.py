"""The part of the benchmark that measures device LTO: heavy kernels, and small calls into a library."""

import os
import shutil
import statistics
import subprocess
from functools import partial
from pathlib import Path

from loading import CUDART, HERE
from measure import Figures, in_turn, once
from workload import CORES, CUDA, NVCC, compile_modules, run

KERNEL_FILES = 16
HELPERS = 24
CALLS = 400
ROUNDS = 3
FLAGS = ["-gencode=arch=compute_90,code=[lto_90,compute_90]"]
LTO = ["-dlto", "-arch=sm_90"]
# How the library declares its functions, and the variable that a third of them read.
KINDS = {
    "inlined": ("", "__constant__"),
    "uninlined": ("__noinline__", "__constant__"),
    "uninlined_global": ("__noinline__", "__device__"),
}


def helper_source(attribute: str, space: str) -> str:
    lines = [f"{space} float gain = 0.5f;"]
    for f in range(HELPERS):
        body = [f"x * {f + 1}e-2f + y * gain", f"fminf(x, y) + {f}e-1f", f"__sinf(x) * y + {f}e-2f"]
        lines.append(
            f"{attribute} __device__ float h{f}(float x, float y) {{ return {body[f % 3]}; }}"
        )
    return "\n".join(lines) + "\n"


def kernel_source(index: int, edit: int = 0) -> str:
    lines = [f"__device__ float h{f}(float, float);" for f in range(HELPERS)]
    for k in range(2):
        lines += [
            f"__global__ void k{index}_{k}(float *data, int rounds) {{",
            "  float *own = data + blockIdx.x * blockDim.x + threadIdx.x, v[8];",
            f"  for (int i = 0; i < 8; i++) v[i] = *own + i + {edit};",
            "  for (int round = 0; round < rounds; round++) {",
            *(
                f"    v[{c % 8}] = h{(c * 7 + index + k) % HELPERS}(v[{(c + 3) % 8}], v[{c * 5 % 8}]);"
                for c in range(CALLS)
            ),
            "  }",
            "  *own = v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];",
            "}",
        ]
    launches = " ".join(f"k{index}_{k}<<<1024, 256>>>(data, 16);" for k in range(2))
    lines.append(f'extern "C" void run{index}(float *data) {{ {launches} }}')
    return "\n".join(lines) + "\n"


def link_library(name: str, *inputs: str) -> str:
    run("rdclink", "wrap", "g++", "-shared", *inputs, "-o", name)
    return str(Path(name).resolve())


def build(kind: str) -> tuple[list[str], list[str]]:
    """The objects, and the same in five libraries."""
    compile_modules(Path("lto"), KERNEL_FILES, FLAGS, kernel_source)
    compile_modules(Path(f"lto_{kind}"), 1, FLAGS, lambda _: helper_source(*KINDS[kind]))
    helper, kernels = f"lto_{kind}/m0000.o", [f"lto/m{i:04}.o" for i in range(KERNEL_FILES)]
    base = link_library(f"lto_{kind}/libbase.so", helper)
    users = [
        link_library(f"lto_{kind}/lib{i}.so", *kernels[i : i + 4], base)
        for i in range(0, KERNEL_FILES, 4)
    ]
    return [*kernels, helper], [*users, base]


def nvcc_with_libnvvm() -> str:
    """nvcc seeks libnvvm in one place, so a split toolkit gets a view that has it there."""
    if (CUDA / "nvvm/lib64/libnvvm.so").exists():
        return NVCC
    view = Path("view").resolve()
    if not view.exists():
        (view / "nvvm/lib64").mkdir(parents=True)
        (view / "nvvm/lib64/libnvvm.so").symlink_to(min(CUDA.glob("lib*/libnvvm.so*")))
        run("cp", "-rs", CUDA / "bin", view)
        for name in ("include", "targets"):
            (view / name).symlink_to(CUDA / name)
    return str(view / "bin/nvcc")


def nvcc_link(objects: list[str], *options: str) -> list[str]:
    return [nvcc_with_libnvvm(), "-dlink", *LTO, *options, *objects, "-o", "theirs.o"]


def our_link(inputs: list[str], *options: str) -> list[str]:
    return ["rdclink", "link", *LTO, *options, *inputs, "-o", "ours.o"]


def link_after_edit(objects: list[str], libraries: list[str], edits: list[int]) -> Figures:
    """Each round has a new edit, so that the cache never holds it."""
    edit = edits.pop()
    compile_modules(Path(f"lto_edit{edit}"), 1, FLAGS, partial(kernel_source, edit=edit))
    edited = link_library("libedited.so", f"lto_edit{edit}/m0000.o", *objects[1:4], libraries[-1])
    return once(our_link([edited, *libraries[1:]]))


def compressed_size(libraries: list[str], *options: str) -> int:
    run(*our_link(libraries, "-fatbin", "-Xfatbin=-compress-all", *options))
    return os.path.getsize("ours.o")


def lto_links() -> None:
    objects, libraries = build("inlined")
    run(*our_link(libraries))
    splits = [f"-split-compile{kind}={CORES}" for kind in ("", "-extended")]
    sides = {
        "nvcc": partial(once, nvcc_link(objects)),
        **{split: partial(once, nvcc_link(objects, split)) for split in splits},
        "cold": partial(once, our_link(libraries, "--no-cache")),
        "edited": partial(link_after_edit, objects, libraries, list(range(1, ROUNDS + 2))),
        "cached": partial(once, our_link(libraries)),
    }
    figures = in_turn(sides, ROUNDS)
    peer, best = figures["nvcc"].wall, min(figures[split].wall for split in splits)
    print(f"device LTO, {KERNEL_FILES + 1} modules, {CORES} cores")
    print("  " + "; ".join(f"{name}: {each}" for name, each in figures.items()))
    print(
        f"  cold is {peer / figures['cold'].wall:.2f}x as fast as nvcc, and"
        f" {best / figures['cold'].wall:.2f}x its best split;"
        f" after an edit {peer / figures['edited'].wall:.1f}x"
    )


def time_kernels(name: str) -> None:
    checksum, *times = subprocess.check_output(["./timed"], text=True).split()
    print(f"  {name}: {statistics.median(map(float, times)):.2f} ms, checksum {checksum}")


def lto_kernels() -> None:
    """The image's size, and on a GPU the time of all 32 kernels."""
    run("g++", "-c", f"-I{CUDA}/include", HERE / "device_lto.cpp", "-o", "lto_main.o")
    ways = {"no LTO": ["-arch=sm_90"], "whole": [*LTO, "--lto-parts=1"], "parts": LTO}
    for kind in KINDS:
        objects, libraries = build(kind)
        sizes = [compressed_size(libraries, f"--lto-parts={parts}") for parts in (1, 0)]
        print(f"{kind}: the compressed image is {sizes[1] / sizes[0]:.2f}x nvlink's", sizes)
        if not shutil.which("nvidia-smi"):
            print("  kernel time: skipped, since there is no GPU")
            continue
        run(*nvcc_link(objects))
        run("g++", "lto_main.o", "theirs.o", *objects, "-rdynamic", *CUDART, "-o", "timed")
        time_kernels("nvcc, static")
        for name, options in ways.items():
            line = ["g++", "lto_main.o", "-Wl,--no-as-needed", *libraries, *CUDART, "-o", "timed"]
            run("rdclink", "wrap", *options, "-Xfatbin=-compress-all", *line)
            time_kernels(name)
