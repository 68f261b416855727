"""The parts of the benchmark that measure finished binaries as they load."""

import shutil
import statistics
import subprocess
import time
from pathlib import Path

import workload
from workload import CUDA, CUDA_LIB, NVCC, gencodes, run

HERE = Path(__file__).parent
CUDART = [f"-L{CUDA_LIB}", "-lcudart", f"-Wl,-rpath,{CUDA_LIB}"]


def medians_in_turn(commands: list[list[str]], rounds: int) -> list[list[float]]:
    """For each command, of each number that it prints."""
    runs = [[subprocess.check_output(each).split() for each in commands] for _ in range(rounds)]
    return [[statistics.median(map(float, part)) for part in zip(*side)] for side in zip(*runs)]


def medians(*command: str, rounds: int) -> list[float]:
    return medians_in_turn([list(command)], rounds)[0]


def link_by_nvcc(library: str, *objects: str) -> None:
    run(NVCC, "-dlink", "-arch=sm_90", "-Xcompiler=-fPIC", *objects, "-o", "linked.o")
    run("g++", "-shared", *objects, "linked.o", *CUDART, "-o", library)


def startup() -> None:
    if not shutil.which("nvidia-smi"):
        print("start-up: skipped, since there is no GPU")
        return
    work = workload.plain(400, ["90"])
    run("g++", "-c", f"-I{CUDA}/include", HERE / "startup.cpp")
    run(NVCC, "-dlink", *gencodes(work.archs), *work.objects, "-o", "theirs.o")
    run("g++", "startup.o", "theirs.o", *work.objects, *CUDART, "-o", "by_nvcc")
    run("rdclink", "wrap", "g++", "startup.o", *work.libraries, *CUDART, "-o", "by_rdclink")
    run("g++", "startup.o", "-Wl,--no-as-needed", *work.libraries, *CUDART, "-o", "by_driver")
    times: dict[str, list[list[float]]] = {
        name: [] for name in ("by_nvcc", "by_rdclink", "by_driver")
    }
    for _ in range(21):
        for name, each in times.items():
            start = time.monotonic()
            marks = [start, *map(float, subprocess.check_output([f"./{name}"]).split())]
            each.append([marks[1] - marks[0], marks[2] - marks[1], marks[3] - marks[2]])
    print("start-up with 400 modules in 40 libraries, in ms: to main, context, first launch")
    for name, each in times.items():
        print(f"  {name}:", *(f"{statistics.median(part) * 1e3:.1f}" for part in zip(*each)))


def opening() -> None:
    """Each library has a first and a last initializer, which time those between them."""
    work = workload.plain(400, ["90"])
    run("gcc", "-c", "-fPIC", "-DLIBRARY", "-Wno-prio-ctor-dtor", HERE / "opening.c")
    run("gcc", HERE / "opening.c", "-rdynamic", "-o", "opening", "-ldl")
    for index, module in enumerate(work.objects[:300]):
        needs = [f"./one{other}.so" for other in workload.callees(index) - {index}]
        line = ["-shared", module, "opening.o", *needs, *CUDART]
        run("rdclink", "wrap", "g++", *line, "-o", f"one{index}.so")
    for count in (30, 300):
        whole, own = medians("./opening", *(f"./one{i}.so" for i in range(count)), rounds=21)
        print(f"opening {count} libraries: {whole:.1f} ms, of which registration {own:.1f}")


def late() -> None:
    if not shutil.which("nvidia-smi"):
        print("late binding: skipped, since there is no GPU")
        return
    compile_: list[str | Path] = [NVCC, "-dc", "-arch=sm_90", "-Xcompiler=-fPIC", HERE / "late.cu"]
    run("g++", f"-I{CUDA}/include", HERE / "late.cpp", "-o", "late", *CUDART, "-ldl")
    for name in ("LIBRARY", "LOOP", "SMALL"):
        run(*compile_, f"-D{name}", f"-frandom-seed={name}", "-o", f"{name}.o")
    plugin = ["rdclink", "wrap", "--plugin", "g++", "-shared", "-o", "plugin.so", *CUDART]
    # Without the driver's cache, as at the first run on a machine.
    late_run = ["env", "CUDA_CACHE_DISABLE=1", "./late"]
    for count in (40, 400):
        work = workload.plain(count, ["90"])
        run(*plugin, "SMALL.o", *work.libraries)
        library = [work.libraries[-1], f"m{count - 1:04}_run"]
        opened, first, _, _ = medians(*late_run, *library, "./plugin.so", rounds=5)
        print(f"a late plugin over {count} modules: dlopen {opened:.1f} ms, launch {first:.1f} ms")
    run("rdclink", "wrap", "g++", "-shared", "LIBRARY.o", "-o", "weights.so", *CUDART)
    run(*plugin, "LOOP.o", "./weights.so")
    _, first, bank, bound = medians(*late_run, "./weights.so", "run", "./plugin.so", rounds=5)
    print(
        f"a loop over a constant: {bank:.2f} ms in its bank, {bound:.2f} ms bound;"
        f" binding takes {first - bound:.1f} ms"
    )
    run("g++", f"-I{CUDA}/include", HERE / "launches.cpp", "-o", "launches", *CUDART, "-ldl")
    for reads, kind in enumerate(["without", "with"]):
        many = [*compile_, "-DMANY", f"-DREADS_CONSTANT={reads}", "-o", "many.o"]
        run(*many, "-DLIBRARY")
        link_by_nvcc("stock.so", "many.o")
        run("rdclink", "wrap", "g++", "-shared", "many.o", "-o", "lender.so", *CUDART)
        run(*many)
        run(*plugin, "many.o", "./lender.so")
        sides = ["./stock.so", "./lender.so", "./plugin.so"]
        stock, ordinary, bound = medians("./launches", *sides, rounds=3)
        print(
            f"a launch {kind} a constant: {stock:.2f} us by nvcc,"
            f" {ordinary:.2f} us by rdclink, {bound:.2f} us late"
        )
