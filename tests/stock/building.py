"""Builds a project with the same commands twice: as they are, and under `rdclink run`."""

import fcntl
import hashlib
import os
import shlex
import shutil
from pathlib import Path

from commands import Failure, attempt
from projects import Binary, Project, Recipe, Way

HERE = Path(__file__).resolve().parent
SOURCE = HERE / "part.cu"
COMMON = ["-std=c++17", f"-I{HERE.parent / 'cases'}"]
# So that images.py can read the result.
PLAIN = "-Xfatbin=-compress=false"


def execute(folder: Path, front: list[str], commands: list[list[str]]) -> None:
    done = attempt(folder, *front, "sh", "-ec", "\n".join(map(shlex.join, commands)), limit=600)
    if done.returncode:
        raise Failure(f"{' '.join(front) or 'stock'}: {done.stdout[-300:]}{done.stderr[-600:]}")


def compiled(recipe: Recipe, front: list[str]) -> list[str]:
    """The two objects, which are kept between runs."""
    flags = ["-dc", "-Xcompiler=-fPIC", *recipe.archs, *recipe.flags]
    text = repr([SOURCE.read_text(), flags, front, os.environ["CUDA_LIB"]])
    folder = Path(os.environ["STORE"], "stock", hashlib.sha1(text.encode()).hexdigest()[:12])
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{recipe.name}.o", f"{recipe.name}_callee.o"]
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            commands = []
            for name, define in zip(names, ["-UCALLEE", "-DCALLEE"]):
                shutil.copy(SOURCE, folder / f"{name[:-2]}.cu")
                commands.append(["nvcc", *COMMON, *flags, define, f"{name[:-2]}.cu", "-o", name])
            execute(folder, front, commands)
            (folder / "done").touch()
    return [str(folder / name) for name in names]


def needs_of(project: Project, binary: Binary) -> list[Binary]:
    if binary is project.program:
        return [library for library in project.libraries if not library.is_opened]
    return [binary.need] if binary.need else []


def entry_source(binary: Binary) -> str:
    return f"void *PyInit_{binary.file[:-3]}(void) {{ return 0; }}\n"


def link_commands(
    folder: Path, project: Project, binary: Binary, front: list[str]
) -> list[list[str]]:
    is_program = binary is project.program
    cuda_lib = os.environ["CUDA_LIB"]
    host = ["../../host.o"] * is_program
    linker = ["-E"] if is_program else [f"-soname={binary.file}"]
    linker += ["--no-as-needed", *(f"./{need.file}" for need in needs_of(project, binary))]
    linker += ["--as-needed", "-rpath=."] + [f"-rpath={cuda_lib}"] * (binary.cudart == "shared")
    tail = [word for each in linker for word in ("-Xlinker", each)]
    tail += ["-o", binary.file] + ["-shared"] * (not is_program)
    if not binary.recipe:
        return [["g++", *host, *tail]]
    commands, device = [], compiled(binary.recipe, front)
    if binary.callee_in_archive:
        commands.append(["ar", "rcs", f"{binary.recipe.name}.a", device[1]])
        device[1] = f"{binary.recipe.name}.a"
    if binary.is_extension:
        (folder / f"{binary.file}.c").write_text(entry_source(binary))
        commands.append(["gcc", "-c", "-fPIC", f"{binary.file}.c"])
        host.append(f"{binary.file}.o")
    nvcc = ["nvcc", "-Xcompiler=-fPIC", PLAIN, *binary.link_options, *device]
    if project.way is Way.ONE_STEP:
        return [*commands, [*nvcc, *host, "-cudart", binary.cudart, *tail]]
    cudart = "-lcudart_static" if binary.cudart == "static" else "-lcudart"
    libraries = [f"-L{cuda_lib}", "-lcudadevrt", cudart]
    commands.append([*nvcc, "-dlink", "-o", "link.o"])
    return [*commands, ["g++", *host, "link.o", *device, *tail, *libraries]]


def cmake_target(folder: Path, project: Project, binary: Binary) -> list[str]:
    name = binary.file.removeprefix("lib").removesuffix(".so")
    kind = "MODULE" if binary.is_extension else "SHARED"
    lines = [f"add_library({name} {kind})"]
    if binary is project.program:
        lines = [
            "add_executable(run ../../host.o)",
            "target_link_options(run PRIVATE $<HOST_LINK:-rdynamic>)",
        ]
        lines.append(
            "set_target_properties(run PROPERTIES LINKER_LANGUAGE CXX)" * (not binary.recipe)
        )
    needs = " ".join(need.file[3:-3] for need in needs_of(project, binary))
    lines.append(
        f"target_link_libraries({name} PRIVATE -Wl,--no-as-needed {needs} -Wl,--as-needed)"
    )
    if not binary.recipe:
        return lines
    for file, define in [(name, ""), (f"{name}_callee", "#define CALLEE\n")]:
        (folder / f"{file}.cu").write_text(define + SOURCE.read_text())
    flags = " ".join([*COMMON, *binary.recipe.flags])
    lto = "ON" if binary.recipe.has_lto else "OFF"
    return lines + [
        f"target_sources({name} PRIVATE {name}.cu {name}_callee.cu)",
        f"target_compile_options({name} PRIVATE {flags})",
        f"target_link_options({name} PRIVATE $<DEVICE_LINK:{PLAIN}>)",
        f"set_target_properties({name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION {lto}",
        f"  CUDA_RUNTIME_LIBRARY {binary.cudart} CUDA_SEPARABLE_COMPILATION ON)",
    ]


def build(folder: Path, project: Project, front: list[str]) -> None:
    folder.mkdir(parents=True)
    if project.way is not Way.CMAKE:
        each = [link_commands(folder, project, binary, front) for binary in project.binaries]
        execute(folder, front, [command for commands in each for command in commands])
        return
    lines = ["cmake_minimum_required(VERSION 3.25)", "project(drawn CXX CUDA)"]
    for binary in project.binaries:
        lines += cmake_target(folder, project, binary)
    (folder / "CMakeLists.txt").write_text("\n".join(lines) + "\n")
    configure = ["cmake", ".", "-GNinja", "-DCMAKE_CUDA_ARCHITECTURES=90"]
    execute(folder, front, [configure, ["ninja", "-j2"]])
