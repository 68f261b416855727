"""bench.py BUILD [PART...]: measures rdclink against nvcc. docs/performance.md has the method."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import callbacks
import device_lto
import extension
import loading
import workload
from measure import Figures, commands_in_turn, in_turn, once
from workload import CORES, CUDA, CUDA_LIB, NVCC, PER_LIBRARY, Workload, gencodes, run

ROUNDS = 5
PROGRAMS = 20


def rdclink_link(work: Workload, *options: str) -> list[str]:
    return ["rdclink", "link", *gencodes(work.archs), *options, "-o", "ours.o", *work.libraries]


def nvlink_alone(work: Workload) -> list[str]:
    """As many at once as there are cores, the slowest first."""
    Path("archs").write_text("\n".join(reversed(work.archs)))
    nvlink = [str(CUDA / "bin/nvlink"), "-ignore-host-info", "--arch=sm_{}", "-o", "floor{}.cubin"]
    nvlink += [*work.objects, f"-L{CUDA_LIB}", "-lcudadevrt"]
    if len(work.archs) == 1:
        return [word.replace("{}", work.archs[0]) for word in nvlink]
    return ["xargs", "-a", "archs", f"-P{CORES}", "-I{}", *nvlink]


def compare_links(title: str, work: Workload) -> None:
    nvcc = [NVCC, "-dlink", "--threads", "0", *gencodes(work.archs), *work.objects]
    commands = {
        "nvcc": [*nvcc, "-o", "theirs.o"],
        "nvcc -ignore-host-info": [*nvcc, "-Xnvlink=-ignore-host-info", "-o", "kept.o"],
        "floor": nvlink_alone(work),
        "cold": rdclink_link(work, "--no-cache"),
        "cached": rdclink_link(work),
    }
    figures = commands_in_turn(commands, ROUNDS)
    peer, cold = figures["nvcc"], figures["cold"]
    print(f"{title}\n  " + "; ".join(f"{name}: {each}" for name, each in figures.items()))
    print(
        f"  cold is {peer.wall / cold.wall:.2f}x as fast as nvcc, in {cold.peak / peer.peak:.2f} of"
        f" the memory, at {cold.wall / figures['floor'].wall:.2f}x the floor;"
        f" cached is {peer.wall / figures['cached'].wall:.1f}x as fast;"
        f" the output is {os.path.getsize('ours.o') / os.path.getsize('kept.o'):.3f}x nvcc's"
    )


def links() -> None:
    for count in (2, 40, 400):
        compare_links(f"{count} modules", workload.plain(count, ["90"]))


def architectures() -> None:
    compare_links("40 modules, four architectures", workload.plain(40, ["75", "80", "90", "100"]))


def templates() -> None:
    compare_links("4 Thrust modules", workload.thrust(4))


def write_project(work: Workload) -> None:
    lines = [
        "cmake_minimum_required(VERSION 3.22)",
        "project(bench CXX CUDA)",
        "find_package(CUDAToolkit REQUIRED)",
        "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)",
    ]
    for number in range(len(work.libraries)):
        objects = work.objects[number * PER_LIBRARY : (number + 1) * PER_LIBRARY]
        needs = " ".join(f"l{other}" for other in workload.library_needs(number, PER_LIBRARY))
        quoted = " ".join(f'"{name}"' for name in objects)
        lines.append(f"add_library(l{number} {quoted} {'' if number else 'edited.cpp'})")
        lines.append(f"set_target_properties(l{number} PROPERTIES LINKER_LANGUAGE CUDA)")
        lines.append(f"target_link_libraries(l{number} PRIVATE {needs})")
    for number in range(PROGRAMS):
        lines.append(f"add_executable(p{number} main.cpp)")
        lines.append(
            f"target_link_libraries(p{number} l{len(work.libraries) - 1} CUDA::cudart_static)"
        )
        # The sources are compiled already, so CMake must be told that they need a device link.
        lines.append(
            f"set_target_properties(p{number} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON LINKER_LANGUAGE CUDA)"
        )
    Path("project").mkdir(exist_ok=True)
    Path("project/CMakeLists.txt").write_text("\n".join(lines) + "\n")
    Path("project/main.cpp").write_text("int main() {}\n")
    Path("project/edited.cpp").write_text("int edited;\n")


def relink_after_edit(folder: str) -> Figures:
    with Path("project/edited.cpp").open("a") as source:
        source.write(f"int more{source.tell()};\n")
    run("ninja", "-C", folder, "CMakeFiles/l0.dir/edited.cpp.o")
    return once(["ninja", "-C", folder, f"-j{CORES}"])


def host_edit() -> None:
    write_project(workload.plain(400, ["90"]))
    include = subprocess.check_output(["rdclink", "--cmake-include"], text=True).strip()
    sides = {
        "stock": ["-DBUILD_SHARED_LIBS=OFF"],
        "shared": ["-DBUILD_SHARED_LIBS=ON", f"-DCMAKE_PROJECT_INCLUDE={include}"],
    }
    sides["static"] = ["-DBUILD_SHARED_LIBS=OFF", sides["shared"][1]]
    for folder, options in sides.items():
        toolkit = [f"-DCMAKE_CUDA_COMPILER={NVCC}", "-DCMAKE_CUDA_ARCHITECTURES=90-real"]
        run("cmake", "-GNinja", "-S", "project", "-B", folder, *toolkit, *options)
    figures = in_turn({folder: partial(relink_after_edit, folder) for folder in sides}, 3)
    print(
        f"links after a host-only edit of the lowest library, {PROGRAMS} programs over 400 modules"
    )
    print(f"  stock static: {figures['stock']}")
    for folder in ("shared", "static"):
        gain = figures["stock"].wall / figures[folder].wall
        print(f"  rdclink {folder}: {figures[folder]}, {gain:.1f}x as fast")


def passthrough() -> None:
    Path("main.cpp").write_text("int main() {}\n")
    run("g++", "-c", "main.cpp")
    line = [
        "true",
        "main.o",
        "-o",
        "main",
        f"-L{CUDA_LIB}",
        "-lcudart",
        "-lcudadevrt",
        "-lm",
        "-lz",
    ]
    figures = commands_in_turn({"bare": line, "wrapped": ["rdclink", "wrap", *line]}, 51)
    print(
        f"wrap on a link with no RDC adds {figures['wrapped'].wall - figures['bare'].wall:.1f} ms"
    )


def scaling() -> None:
    """A toolkit whose nvlink fails at once leaves only rdclink's work before a cold link."""
    Path("idle").mkdir(exist_ok=True)
    for name in ("nvcc", "nvlink", "fatbinary"):
        shutil.copy("/bin/false", f"idle/{name}")
    for count in (400, 4000):
        work = workload.cloned(count)
        sides = {
            "until nvlink starts": partial(once, rdclink_link(work, "--nvcc=idle/nvcc"), 1),
            "cached": partial(once, rdclink_link(work)),
        }
        figures = in_turn(sides, ROUNDS)
        print(f"{count} modules: " + "; ".join(f"{name}: {each}" for name, each in figures.items()))


PARTS = [links, architectures, templates, host_edit, passthrough, scaling]
PARTS += [loading.startup, loading.opening, loading.late, callbacks.callbacks]
PARTS += [extension.extension, extension.libraries]
PARTS += [device_lto.lto_links, device_lto.lto_kernels]


def main(build: Path, chosen: list[str]) -> None:
    os.environ["PATH"] = f"{build}:{os.environ['PATH']}"
    os.environ["RDCLINK_CACHE_DIR"] = str(build / "bench/cache")
    os.environ.pop("MAKEFLAGS", None)
    (build / "bench").mkdir(exist_ok=True)
    os.chdir(build / "bench")
    run("rdclink", "cache", "clear")
    for part in PARTS:
        if not chosen or part.__name__ in chosen:
            part()
            sys.stdout.flush()


main(Path(sys.argv[1]).resolve(), sys.argv[2:])
