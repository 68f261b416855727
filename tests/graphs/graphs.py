"""Tests random graphs of libraries. run.sh sets up the environment and starts this."""

import argparse
import os
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from commands import Failure, run
from edits import apply_edits
from graph import Graph, Kind
from linking import Tools, link_graph, unique_variables
from oracle import expected_values
from pool import HERE, fill_pool
from seeds import parser_for_seeds
from shapes import draw_graph
from sharing import Rules, Unpromised
from steps import draw_script, thorough_script
from stock import Recipe, link_stock_graph
from verdict import Verdict, judge_check, judge_registration, judge_stock, judge_values

SWITCHES = ["gpu", "whole", "lto", "callbacks", "stock", "wrong_oracle"]


def parse_arguments() -> argparse.Namespace:
    parser = parser_for_seeds("tests/graphs/run.sh", __doc__, "graph")
    add = parser.add_argument
    add("--gpu", action="store_true", help="compare values, in place of a run under the spy")
    add("--whole", action="store_true", help="only graphs that one image covers")
    add("--lto", action="store_true", help="the same, with device LTO and function pointers")
    add("--callbacks", action="store_true", help="virtual calls across binaries, some with LTO")
    add("--stock", action="store_true", help="link with nvcc, and judge check by a GPU")
    add("--wrong-oracle", action="store_true", help="expect private weak variables, and so fail")
    return parser.parse_args()


def drop_what_is_missing(graph: Graph, tools: Tools) -> None:
    """After the draw, so that a seed gives the same shape on every machine."""
    has_patchelf = shutil.which("patchelf")
    for binary in graph.binaries:
        binary.is_old &= tools.old_rdclink is not None
        binary.edits = [edit for edit in binary.edits if has_patchelf or edit == "strip"]


def try_with_rdclink(
    options: argparse.Namespace, tools: Tools, folder: Path, graph: Graph, rng: random.Random
) -> Verdict:
    link_graph(folder, graph, tools)
    if graph.is_whole:
        plugins = [binary.file for binary in graph.binaries if binary.kind is Kind.PLUGIN]
        run(folder, "rdclink", "check", "run", *plugins)
    unique = {binary: unique_variables(folder, binary) for binary in graph.binaries}
    apply_edits(folder, graph)
    script = draw_script(Rules(graph, unique, options.wrong_oracle), rng)
    if options.gpu:
        verdict = judge_values(folder, graph, script, tools)
    else:
        verdict = judge_registration(folder, graph, script)
        # Nothing is compared with these, but a broken oracle should not wait for a GPU to show.
        expected_values(folder, script, script.histories[0], set(), tools)
    judge_check(folder, graph, script, options.gpu, verdict)
    verdict.counts["calls"] = len(script.calls)
    verdict.steps = str(script)
    return verdict


def try_with_nvcc(
    recipe: Recipe, tools: Tools, folder: Path, graph: Graph, rng: random.Random
) -> Verdict:
    link_stock_graph(folder, graph, recipe, rng, tools)
    unique = {binary: unique_variables(folder, binary) for binary in graph.binaries}
    script = thorough_script(Rules(graph, unique))
    verdict = judge_stock(folder, graph, script, tools)
    verdict.steps = f"{recipe.name} {script}"
    return verdict


def check_seed(
    options: argparse.Namespace, tools: Tools, deadline: float, seed: int
) -> tuple[Counter[str], str]:
    """Returns the counts of one graph, and a line if it failed."""
    if time.monotonic() > deadline:
        return Counter({"not started": 1}), ""
    rng = random.Random(seed)
    recipe = rng.choice(list(Recipe)) if options.stock else None
    only_whole = options.whole or options.lto or options.stock
    # A device link cannot cover a module that another binary hides.
    may_hide = recipe in (None, Recipe.COPIES)
    graph = draw_graph(rng, only_whole, may_hide)
    if options.callbacks:
        graph.has_callbacks = True
        tools = replace(tools, options=["-dlto", "-arch=sm_90"] * (seed % 4 == 0))
    drop_what_is_missing(graph, tools)
    folder = Path(f"graph{seed}").resolve()
    folder.mkdir()
    try:
        if recipe:
            verdict = try_with_nvcc(recipe, tools, folder, graph, rng)
        else:
            verdict = try_with_rdclink(options, tools, folder, graph, rng)
    except (Failure, OSError, Unpromised) as failure:
        verdict = Verdict(faults=[str(failure)])
    if not options.keep:
        shutil.rmtree(folder)
    verdict.counts.update(graphs=1, failed=int(bool(verdict.faults)))
    if not verdict.faults:
        return verdict.counts, ""
    switches = [name for name in SWITCHES if getattr(options, name)]
    again = "".join(f" --{name.replace('_', '-')}" for name in switches)
    parts = [
        f"seed {seed}: {'; '.join(verdict.faults)}",
        f"again: tests/graphs/run.sh{again} --keep --seed {seed}",
        f"graph: {graph}",
        f"steps: {verdict.steps}",
        f"expected: {verdict.expected}",
        f"got: {verdict.got}",
        f"stderr: {verdict.stderr}",
    ]
    return verdict.counts, " | ".join(part.strip() for part in parts).replace("\n", r"\n")


def prepare_tools(options: argparse.Namespace) -> Tools:
    store = Path(os.environ["STORE"], "graphs-lto" if options.lto else "graphs")
    with ThreadPoolExecutor(options.jobs) as executor:
        pool = fill_pool(store, os.environ["NVCC"], options.lto, options.callbacks, executor)
    run(Path.cwd(), "gcc", "-c", "-fPIC", "-D_GNU_SOURCE", HERE / "driver.c")
    return Tools(
        pool,
        driver=Path("driver.o").resolve(),
        nvcc=os.environ["NVCC"],
        cuda_lib=Path(os.environ["CUDA_LIB"]),
        old_rdclink=os.environ.get("RDCLINK_OLD") or None,
        options=["-dlto", "-arch=sm_90", "--lto-parts=1000"] * options.lto,
    )


def main() -> int:
    options, start = parse_arguments(), time.monotonic()
    check = partial(check_seed, options, prepare_tools(options), start + options.seconds)
    totals: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as executor:
        for counts, line in executor.map(check, range(options.seed, options.seed + options.count)):
            totals.update(counts)
            if line:
                print(line, flush=True)
    names = ["graphs", "failed"]
    if options.stock:
        names += ["that work", "that check fails", "with a hidden copy"]
    else:
        names += ["with a late link", "with a bound image", "with a successor"]
        names += ["with aliases", "with a refusal", "with a refusal in check's order only"]
        names += ["calls", *["right", "refused", "wrong"] * options.gpu]
    names += ["not started"] * ("not started" in totals)
    print(", ".join(f"{totals[name]} {name}" for name in names), end="")
    print(f", {time.monotonic() - start:.0f} s")
    return int(totals["failed"] > 0 or totals["graphs"] == 0)


if __name__ == "__main__":
    sys.exit(main())
