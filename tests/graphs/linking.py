"""Links the binaries of a graph."""

from dataclasses import dataclass
from pathlib import Path

from commands import run
from graph import GROUP, Binary, Graph, Kind
from modules import WEAK
from pool import Pool


@dataclass(frozen=True)
class Tools:
    pool: Pool
    driver: Path  # the object of driver.c
    nvcc: str
    cuda_lib: Path
    old_rdclink: str | None  # that of release 1.1.0 or later
    options: list[str]  # for the links that make an image

    def rdclink(self, is_old: bool) -> str:
        return self.old_rdclink if is_old and self.old_rdclink else "rdclink"


def uses_all_it_needs(binary: Binary) -> bool:
    imports = {slot for module in binary.modules for slot in module.imports}
    return all(imports & {module.slot for module in other.objects} for other in binary.needs)


def link(folder: Path, binary: Binary, tools: Tools) -> None:
    is_program = binary.kind in (Kind.PROGRAM, Kind.PLAIN_PROGRAM)
    (folder / binary.file).parent.mkdir(exist_ok=True)
    command: list[str | Path] = ["g++", "-o", binary.file, f"-Wl,-rpath,{folder}"]
    if is_program:
        command += ["-rdynamic", tools.driver]
    else:
        command += ["-shared", *[f"-Wl,-soname,{binary.file}"] * binary.has_soname]
    command += [tools.pool[module.name].object for module in binary.objects]
    command += [tools.pool[module.name].archive for module in binary.archives]
    # Host code uses no dependency, so this leaves it to rdclink to keep them.
    may_drop = binary.kind is not Kind.PLAIN_PROGRAM and uses_all_it_needs(binary)
    command += ["-Wl,--as-needed" if may_drop else "-Wl,--no-as-needed"]
    command += [folder / other.file for other in binary.needs]
    if binary.kind is Kind.PLAIN_PROGRAM:
        run(folder, *command, "-ldl")
        return
    command += [f"-L{tools.cuda_lib}", "-lcudadevrt", "-ldl"]
    # A library is given the shared cudart. The others may keep a static one, which the spy misses.
    if binary.kind is Kind.LIBRARY:
        command += ["-lcudart_static"]
    else:
        command += ["-lcudart", f"-Wl,-rpath,{tools.cuda_lib}"]
    options = ["--plugin"] * (binary.kind is Kind.PLUGIN) + ["--group", GROUP] * binary.in_group
    options += ["-w"] * bool(binary.omits)
    options += tools.options * (binary.kind is not Kind.LIBRARY)
    run(folder, tools.rdclink(binary.is_old), "wrap", *options, *command)


def link_graph(folder: Path, graph: Graph, tools: Tools) -> None:
    for binary in graph.binaries:
        link(folder, binary, tools)
    if graph.members:
        rdclink = tools.rdclink(all(member.is_old for member in graph.members))
        run(folder, rdclink, "group", *tools.options, "-o", GROUP, *(m.file for m in graph.members))


def unique_variables(folder: Path, binary: Binary) -> set[str]:
    """The weak variables that it exports as STB_GNU_UNIQUE: each has one address in a process."""
    if not WEAK.keys() & binary.holdings:
        return set()
    rows = [line.split() for line in run(folder, "nm", "-DP", binary.file).splitlines()]
    return {name for name in WEAK for row in rows if row[1] == "u" and name in row[0]}
