"""Does to finished binaries what packaging tools do."""

from pathlib import Path

from commands import run
from graph import GROUP, Binary, Graph, Kind

EDITS = ["set-rpath", "add-needed", "rename", "strip"]


def rename(folder: Path, graph: Graph, library: Binary) -> None:
    """As auditwheel does."""
    old, new = library.file, library.file.replace(".so", "-x.so")
    (folder / old).rename(folder / new)
    library.former_files.append(old)
    library.file = new
    run(folder, "patchelf", "--set-soname", new, new)
    # rdclink may have made a binary name an indirect dependency.
    for file in [binary.file for binary in graph.binaries] + [GROUP] * bool(graph.members):
        if old in run(folder, "patchelf", "--print-needed", file).split():
            run(folder, "patchelf", "--replace-needed", old, new, file)


def set_rpath(folder: Path, file: str) -> None:
    old = run(folder, "patchelf", "--print-rpath", file).strip()
    longer = ":".join(filter(None, [old, "$ORIGIN/" + "elsewhere" * 20]))
    run(folder, "patchelf", "--set-rpath", longer, file)


def apply_edits(folder: Path, graph: Graph) -> None:
    # Some releases of strip damage what patchelf has moved, so it goes first.
    for binary in graph.binaries:
        if "strip" in binary.edits:
            run(folder, "strip", binary.file)
    for binary in graph.binaries:
        for edit in binary.edits:
            if edit == "set-rpath":
                set_rpath(folder, binary.file)
                if binary.in_group:
                    set_rpath(folder, GROUP)
            elif edit == "add-needed":
                run(folder, "patchelf", "--add-needed", "libm.so.6", binary.file)
            elif edit == "rename" and binary.kind in (Kind.LIBRARY, Kind.PLUGIN):
                if binary.has_soname:
                    rename(folder, graph, binary)
