"""Computes the expected values: it runs the device code as host code, with no CUDA and no rdclink.

Each instance of a module is a copy of its host object, with the numbers of the instances that it
is bound to added to its symbols. One ordinary link joins them.
"""

from pathlib import Path

from commands import run
from linking import Tools
from steps import History, Script


def build_oracle(folder: Path, history: History, tools: Tools) -> None:
    objects = []
    for number, instance in history.process.instances.items():
        compiled = tools.pool[instance.module.name]
        renames = [
            f"--redefine-sym={symbol}={symbol}.{bound}"
            for symbol in compiled.host_symbols
            for name, bound in instance.bindings
            if name in symbol
        ]
        objects.append(f"oracle{number}.o")
        # The linker would keep one copy of each group, whatever its symbols are now called.
        run(folder, "objcopy", "-R.group", *renames, compiled.host_object, objects[-1])
    run(folder, "g++", "-rdynamic", tools.driver, *objects, "-o", "oracle", "-ldl")


def expected_values(
    folder: Path, script: Script, history: History, refused: set[int], tools: Tools
) -> list[str]:
    """A value for each call. Those of the refused steps are skipped, and give "error"."""
    build_oracle(folder, history, tools)
    made = {
        step: f":{call.function}.{instance}"
        for (step, call), instance in zip(script.calls.items(), history.called, strict=True)
        if step not in refused
    }
    # Every step keeps its number, which is the argument of a call.
    words = [made.get(step, "=") for step in range(1, len(script.steps) + 1)]
    values = iter(run(folder, "./oracle", *words).split())
    return [next(values) if step in made else "error" for step in script.calls]
