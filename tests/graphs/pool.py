"""Compiles each module once, for the GPU and for the oracle, and keeps it between runs."""

import hashlib
import re
import shutil
import tempfile
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from commands import run
from modules import MODULES, Module, source_of

HERE = Path(__file__).resolve().parent
HEADERS = [
    HERE / "module.h",
    HERE / "ways.h",
    HERE.parent / "fixtures" / "driver_calls.h",
    HERE.parent / "cases" / "case.h",
]
INCLUDES = [f"-I{header.parent}" for header in HEADERS]
# Outside their groups, which the oracle removes, only weak symbols may be defined twice.
HOST_OPTIONS = ["-c", "-std=c++17", "-fPIC", "-w", "-fno-rtti", "-fno-gnu-unique", "-xc++"]


@dataclass(frozen=True)
class Compiled:
    object: Path
    archive: Path
    host_object: Path  # with the device code as host code
    host_symbols: list[str]


Pool = dict[str, Compiled]  # by the name of the module


def options_for(module: Module, lto: bool, callbacks: bool) -> list[str]:
    codes = "[sm_90,compute_90]" if module.has_ptx else "sm_90"
    if callbacks:
        codes = "[sm_90,lto_90,compute_90]" if module.has_ptx else "[sm_90,lto_90]"
    gencode = f"-gencode=arch=compute_90,code={'[lto_90,compute_90]' if lto else codes}"
    return ["-dc", "-std=c++17", "-Xcompiler=-fPIC", gencode, module.visibility]


def fill_pool(store: Path, nvcc: str, lto: bool, callbacks: bool, executor: Executor) -> Pool:
    """No path is part of a key, so the store serves another machine with that release of CUDA."""
    store.mkdir(parents=True, exist_ok=True)
    release = re.findall(r"release [\d.]+", run(store, nvcc, "--version"))
    common = [*release, *HOST_OPTIONS, *(header.read_text() for header in HEADERS)]

    def compiled(module: Module) -> Compiled:
        name, source = module.name, source_of(module, lto, callbacks)
        options = options_for(module, lto, callbacks)
        key = hashlib.sha1(repr([common, source, options]).encode()).hexdigest()[:12]
        folder = store / f"{name}-{key}"
        if not folder.exists():
            draft = Path(tempfile.mkdtemp(dir=store))
            try:
                (draft / f"{name}.cu").write_text(source)
                run(draft, nvcc, *options, *INCLUDES, f"{name}.cu")
                run(draft, "ar", "rcs", f"lib{name}.a", f"{name}.o")
                run(draft, "g++", *HOST_OPTIONS, *INCLUDES, f"{name}.cu", "-o", "host.o")
                (draft / "symbols").write_text(run(draft, "nm", "-gP", "host.o"))
                draft.chmod(0o755)
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another run was faster.
                    raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        symbols = [line.split()[0] for line in (folder / "symbols").read_text().splitlines()]
        return Compiled(folder / f"{name}.o", folder / f"lib{name}.a", folder / "host.o", symbols)

    names = [module.name for module in MODULES]
    return dict(zip(names, executor.map(compiled, MODULES), strict=True))
