"""Links a graph without rdclink, in the ways that people try. Many of these builds are wrong."""

import random
from enum import Enum
from pathlib import Path

from commands import run
from graph import Binary, Graph, Kind, closure
from linking import Tools


class Recipe(Enum):
    FINAL = "only programs and plugins have a device link, over their libraries' objects too"
    LAYERS = "each binary has a device link over its own objects and its libraries'"
    COPIES = "each binary holds a copy of its libraries' objects, and a device link over them"


def link_with_nvcc(
    folder: Path, binary: Binary, recipe: Recipe, options: list[str], tools: Tools
) -> None:
    reached = list(dict.fromkeys(m for each in closure([binary]) for m in each.modules))
    if recipe is Recipe.COPIES:
        binary.archives += [module for module in reached if module not in binary.modules]
    inputs: list[str | Path] = [tools.pool[module.name].object for module in binary.modules]
    if reached and (recipe is not Recipe.FINAL or binary.kind is not Kind.LIBRARY):
        inputs.append(f"{binary.file}.o")
        objects = [tools.pool[module.name].object for module in reached]
        link = ["-dlink", "-arch=sm_90", "-Xcompiler=-fPIC", "-Xnvlink=-ignore-host-info"]
        run(folder, tools.nvcc, *link, *objects, "-o", inputs[-1])
    if binary.kind is Kind.PROGRAM:
        inputs += ["-rdynamic", tools.driver]
    else:
        inputs += ["-shared", f"-Wl,-soname,{binary.file}"]
    inputs += [*options, *(folder / other.file for other in binary.needs)]
    cudart = [f"-L{tools.cuda_lib}", "-lcudadevrt", "-lcudart", f"-Wl,-rpath,{tools.cuda_lib}"]
    run(folder, "g++", "-o", binary.file, f"-Wl,-rpath,{folder}", *inputs, *cudart, "-ldl")


def link_stock_graph(
    folder: Path, graph: Graph, recipe: Recipe, rng: random.Random, tools: Tools
) -> None:
    symbolic = ["-Wl,-Bsymbolic"] * (rng.random() < 0.4)
    for binary in graph.binaries:
        binary.in_group = False
        link_with_nvcc(folder, binary, recipe, ["-Wl,--no-as-needed", *symbolic], tools)
