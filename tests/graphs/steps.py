"""Draws an order of opening, calling and closing, and follows it through the rules of sharing."""

import random
from dataclasses import dataclass, replace

from graph import Binary, Kind, closure
from modules import Module, rewriters_of
from sharing import Process, Rules, Unpromised, started

MOST_HISTORIES = 8


@dataclass(frozen=True)
class Open:
    binary: Binary
    is_global: bool

    def __str__(self) -> str:
        return f"{'^' if self.is_global else '+'}./{self.binary.file}"


@dataclass(frozen=True)
class Close:
    binary: Binary

    def __str__(self) -> str:
        return f"-./{self.binary.file}"


@dataclass(frozen=True)
class Call:
    binary: Binary
    module: Module
    function: str

    def __str__(self) -> str:
        is_library = self.binary.kind in (Kind.LIBRARY, Kind.PLUGIN)
        return f"{f'./{self.binary.file}' if is_library else ''}:{self.function}"


Step = Open | Close | Call


@dataclass(frozen=True)
class History:
    """One way in which the steps may go. There are several if a closed library may have stayed."""

    process: Process
    called: tuple[int, ...] = ()  # the instance that each call runs in

    def after(self, step: Step) -> list["History"]:
        process = self.process
        if isinstance(step, Open):
            return [replace(self, process=process.opened(step.binary, step.is_global))]
        if isinstance(step, Close):
            return [replace(self, process=each) for each in process.closed(step.binary)]
        instance = process.instance_in(step.binary, step.module.slot)
        return [replace(self, called=(*self.called, instance))]


class Script:
    def __init__(self, rules: Rules) -> None:
        self.steps: list[Step] = []
        self.histories = [History(started(rules))]

    @property
    def handles(self) -> tuple[Binary, ...]:
        """The program, and then the libraries that are open."""
        return self.histories[0].process.handles

    @property
    def calls(self) -> dict[int, Call]:
        """By the number of their step."""
        return {n: step for n, step in enumerate(self.steps, 1) if isinstance(step, Call)}

    @property
    def opens(self) -> list[Open]:
        return [step for step in self.steps if isinstance(step, Open)]

    def add(self, step: Step) -> bool:
        try:
            histories = [later for each in self.histories for later in each.after(step)]
        except Unpromised:
            return False
        if len(histories) > MOST_HISTORIES:
            return False
        self.steps.append(step)
        self.histories = histories
        return True

    def runs(self) -> list[Call]:
        """A launch of each kernel that is surely loaded."""
        return launches(list(self.handles))

    def __str__(self) -> str:
        return " ".join(map(str, self.steps))


def add_calls(script: Script, rng: random.Random, count: int) -> None:
    runs = script.runs()
    for call in rng.choices(runs, k=count) if runs else []:
        if rng.random() < 0.3:
            call = replace(call, function=rng.choice(rewriters_of(call.module)))
        script.add(call)


def draw_script(rules: Rules, rng: random.Random) -> Script:
    script = Script(rules)
    libraries = rules.graph.binaries[:-1]
    global_share = rng.choice([0, 0.3, 0.7])
    close_share = rng.choice([0, 0, 0.3])
    early_opens = rng.choice([0, 0, 1, 2, len(libraries)])
    for turn in range(len(libraries) + 3):
        if turn >= early_opens:
            add_calls(script, rng, rng.randint(1, 3))
        if len(script.handles) > 1 and rng.random() < close_share:
            script.add(Close(rng.choice(script.handles[1:])))
            add_calls(script, rng, rng.randint(0, 2) * (turn >= early_opens))
        absent = [binary for binary in libraries if binary not in closure(script.handles)]
        # Opening a library that is loaded can make it global.
        candidates = libraries if rng.random() < 0.15 else absent
        for binary in rng.sample(candidates, len(candidates)):
            is_wanted = any(binary in user.omits for user in absent)
            if script.add(Open(binary, rng.random() < (0.8 if is_wanted else global_share))):
                break
    # Twice, so that each kernel sees what all the others wrote.
    for _ in range(2):
        runs = script.runs()
        for call in rng.sample(runs, len(runs)):
            script.add(call)
    return script


def launches(roots: list[Binary]) -> list[Call]:
    return [Call(b, m, f"{m.slot}_run") for b in closure(roots) for m in b.modules]


def orderly_steps(program: Binary, opens: list[Open]) -> list[Step]:
    """What `check` assumes: each file has run before the next is opened, and none is closed."""
    steps: list[Step] = [*launches([program])]
    for step in opens:
        steps += [step, *launches([step.binary])]
    return steps


def thorough_script(rules: Rules) -> Script:
    """Opens every plugin, and writes and reads each variable through every binary."""
    script = Script(rules)
    for binary in rules.graph.binaries[::-1]:
        if binary is rules.graph.program or (
            binary.kind is Kind.PLUGIN and script.add(Open(binary, False))
        ):
            for call in launches([binary]):
                script.add(call)
    for call in script.runs():
        for function in rewriters_of(call.module):
            script.add(replace(call, function=function))
    for call in script.runs() * 2:
        script.add(call)
    return script
