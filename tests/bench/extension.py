"""The parts of the benchmark that compare builds which need no help with the stock ones."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import device_lto
from loading import CUDART, HERE, medians_in_turn
from measure import Figures, in_turn, once
from workload import CORES, CUDA, NVCC, compile_modules, plain_source, run

ROUNDS = 15
LIBRARIES = 40
SIDES = {"stock": [], "rdclink": ["rdclink", "run"]}


def build_extension(folder: Path, front: list[str], objects: list[str], flags: list[str]) -> Path:
    """As setuptools builds one for PyTorch."""
    folder.mkdir(exist_ok=True)
    nvcc = "rdclink-nvcc" if front else device_lto.nvcc_with_libnvvm()
    link, module = folder / "link.o", folder / "module.so"
    run(nvcc, "-dlink", "-arch=sm_90", "-Xcompiler=-fPIC", *flags, *objects, "-o", link)
    run(*front, "g++", "-shared", "-s", *objects, link, "entry.o", *CUDART, "-o", module)
    return module


def code_size() -> int:
    """Of the registration code, which the extension carries whatever its size."""
    return int(subprocess.check_output(["size", "../sharing.o"]).split()[-3])


def extension() -> None:
    Path("entry.c").write_text("void *PyInit_module(void) { return 0; }\n")
    run("gcc", "-c", "-fPIC", "entry.c")
    run("g++", f"-I{CUDA}/include", HERE / "extension.cpp", "-o", "extension", *CUDART, "-ldl")
    for title, flags in [("with LTO", ["-dlto"]), ("without LTO", [])]:
        folder = Path("extension_lto" if flags else "extension_plain").resolve()
        helper = device_lto.helper_source("", "__constant__")
        sources = [*map(device_lto.kernel_source, range(device_lto.KERNEL_FILES)), helper]
        compile_modules(folder, len(sources), ["-arch=sm_90", *flags], sources.__getitem__)
        objects = sorted(map(str, folder.glob("m*.o")))
        modules = [build_extension(folder / s, front, objects, flags) for s, front in SIDES.items()]
        stock, ours = (module.stat().st_size for module in modules)
        print(f"an extension {title}: {stock} bytes by the stock tools, and {ours} with rdclink;")
        print(f"  without the registration code that is {(ours - code_size()) / stock:.3f} times")
        if not shutil.which("nvidia-smi"):
            print("  its times: skipped, since there is no GPU")
            continue
        times = medians_in_turn([["./extension", str(module)] for module in modules], ROUNDS)
        for side, (first, kernel) in zip(SIDES, times):
            print(f"  {side}: opening and first launch {first:.2f} ms, its kernels {kernel:.3f} ms")


def build_afresh(folder: str) -> Figures:
    run("ninja", "-C", folder, "clean")
    run("rdclink", "cache", "clear")
    return once(["ninja", "-C", folder, f"-j{CORES}"])


def libraries() -> None:
    """Each depends on the one before it, and needs none of its device code."""
    source = Path("libraries")
    source.mkdir(exist_ok=True)
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(libraries CXX CUDA)"]
    lines.append("set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)")
    for index in range(LIBRARIES):
        (source / f"l{index}.cu").write_text(plain_source(0).replace("m0000", f"l{index}"))
        lines.append(f"add_library(l{index} SHARED l{index}.cu)")
        lines += [f"target_link_libraries(l{index} PUBLIC l{index - 1})"] * bool(index)
    (source / "CMakeLists.txt").write_text("\n".join(lines) + "\n")
    toolkit = [f"-DCMAKE_CUDA_COMPILER={NVCC}", "-DCMAKE_CUDA_ARCHITECTURES=90"]
    for side, front in SIDES.items():
        run(*front, "cmake", "-GNinja", "-S", source, "-B", f"libraries_{side}", *toolkit)
    figures = in_turn({side: partial(build_afresh, f"libraries_{side}") for side in SIDES}, 1)
    times = "; ".join(f"{side}: {each.wall / 1e3:.1f} s" for side, each in figures.items())
    print(f"a whole build of {LIBRARIES} libraries that link by themselves: {times}")
