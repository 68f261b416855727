"""The part of the benchmark in which plugins override a method that a library's kernel calls."""

import shutil
from pathlib import Path

import workload
from loading import CUDART, HERE, link_by_nvcc, medians
from workload import CUDA, NVCC, for_all, run

PLUGINS = 100


def compile_as(name: str, *flags: str) -> None:
    options = ["-dc", "-arch=sm_90", "-Xcompiler=-fPIC", f"-frandom-seed={name}", *flags]
    shutil.copy(HERE / "callbacks.cu", f"{name}.cu")
    run(NVCC, *options, f"{name}.cu")


def callbacks() -> None:
    if not shutil.which("nvidia-smi"):
        print("callbacks: skipped, since there is no GPU")
        return
    work = workload.plain(40, ["90"])
    run("g++", f"-I{CUDA}/include", HERE / "callbacks.cpp", "-o", "callbacks", *CUDART, "-ldl")
    for_all(lambda number: compile_as(f"plugin{number}", f"-DPLUGIN={number}"), range(PLUGINS))
    plugins = [f"./plugin{number}.so" for number in range(PLUGINS)]
    link = ["rdclink", "wrap", "g++", "-shared", *CUDART]

    def link_plugin(number: int) -> None:
        run(*link, f"plugin{number}.o", "./solver.so", "-o", plugins[number])

    for reach, flags in [("all", ["-DUSES_ALL"]), ("none", [])]:
        compile_as("solver", *flags)
        run(*link, "solver.o", *work.objects, "-o", "solver.so")
        link_plugin(0)
        taken, _, _, late = medians("./callbacks", "./solver.so", plugins[0], rounds=5)
        link_by_nvcc("static.so", "solver.o", "plugin0.o", *work.objects)
        static = medians("./callbacks", "./static.so", "./static.so", rounds=5)[-1]
        print(
            f"a plugin for a solver that needs {reach} of its 40 other modules: {taken:.1f} ms;"
            f" the kernel {late:.2f} ms, in the static build {static:.2f} ms"
        )
    for_all(link_plugin, range(PLUGINS))
    figures = medians("./callbacks", "./solver.so", *plugins, rounds=3)
    size = Path(plugins[0]).stat().st_size // 1024
    print(
        f"plugin after plugin, of {size} kB each: ms for the last, and kB more than for the first"
    )
    for count in (25, 50, 75, PLUGINS):
        taken, host, gpu = figures[3 * count - 3 : 3 * count]
        print(
            f"  {count}: {taken:.1f} ms, heap {host - figures[1]:.0f}, GPU {gpu - figures[2]:.0f}"
        )
