"""Runs the steps of a graph, on a GPU or under the spy, and judges the outcome."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from commands import Failure, attempt
from graph import Binary, Graph, closure
from linking import Tools
from modules import WEAK
from oracle import expected_values
from steps import History, Script, orderly_steps

RUN_LIMIT = 60
# A function's static has no host side, and is registered only when a late link needs it.
COUNTED = [name for name in WEAK if name != "ticket"]
ALIASES = re.compile(r"gives [1-9]\d* aliases")
REFUSAL = re.compile(r"^rdclink: the kernels of (.+?) will fail$", re.MULTILINE)


@dataclass
class Verdict:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    steps: str = ""
    expected: str = ""
    got: str = ""
    stderr: str = ""


def environment(graph: Graph) -> list[str]:
    return ["env"] if graph.is_whole else ["env", "RDCLINK_DEBUG=1"]


def may_be_refused(graph: Graph, stderr: str) -> bool:
    """Release 1.1.0 needs PTX for a constant in use, and beside newer binaries cannot have one.
    A successor cannot serve plain pointers of whole LTO, or old ones into two images."""
    has_old = any(binary.is_old for binary in graph.binaries)
    is_impossible = graph.has_callbacks and (
        "device LTO has" in stderr or "into two images" in stderr
    )
    return not graph.is_whole and (has_old or is_impossible)


def ways_of(graph: Graph, script: Script) -> list[str]:
    """See ways.h. Release 1.1.0 has faults on the other routes."""
    if any(binary.is_old for binary in graph.binaries):
        return []
    return [f"GRAPH_WAYS={['handles', 'addresses'][len(script.steps) % 2]}"]


def judge_messages(graph: Graph, status: int, verdict: Verdict) -> None:
    verdict.counts["with a late link"] = int("gets a late link" in verdict.stderr)
    verdict.counts["with a bound image"] = int("late link from the image" in verdict.stderr)
    verdict.counts["with a successor"] = int("brings a successor" in verdict.stderr)
    verdict.counts["with aliases"] = int(bool(ALIASES.search(verdict.stderr)))
    verdict.counts["with a refusal"] = int(bool(REFUSAL.search(verdict.stderr)))
    if status:
        verdict.faults.append("a hang" if status == 124 else f"status {status}")
    if graph.is_whole and verdict.stderr:
        verdict.faults.append("a message, though one image covers all")
    elif verdict.counts["with a refusal"] and not may_be_refused(graph, verdict.stderr):
        verdict.faults.append("a needless refusal")


def was_refused(graph: Graph, binary: Binary, slot: str, stderr: str) -> bool:
    """The member of an archive may be linked only into a dependency, which then is named."""
    holders = [holder for holder in closure([binary]) if holder.module_in(slot)]
    names = {PurePath(file).name for each in holders for file in [each.file, *each.former_files]}
    if binary is graph.program:
        names.add("the program")
    return any(PurePath(name).name in names for name in REFUSAL.findall(stderr))


def judge_values(folder: Path, graph: Graph, script: Script, tools: Tools) -> Verdict:
    words = [*environment(graph), *ways_of(graph, script), "MALLOC_PERTURB_=165"]
    words += ["./run", *map(str, script.steps)]
    done = attempt(folder, *words, limit=RUN_LIMIT)
    got = done.stdout.split()
    verdict = Verdict(got=" ".join(got), stderr=done.stderr)
    judge_messages(graph, done.returncode, verdict)
    refused = {
        step
        for (step, call), value in zip(script.calls.items(), got, strict=False)
        if value == "error" and was_refused(graph, call.binary, call.module.slot, done.stderr)
    }
    got += ["nothing"] * (len(script.calls) - len(got))
    nearest: list[int] | None = None
    for history in script.histories:
        expected = expected_values(folder, script, history, refused, tools)
        wrong = [n for n, a, b in zip(script.calls, expected, got, strict=False) if a != b]
        if nearest is None or len(wrong) < len(nearest):
            nearest, verdict.expected = wrong, " ".join(expected)
        if not wrong:
            break
    if nearest:
        verdict.faults.append(f"a wrong outcome at step {nearest[0]}, {script.calls[nearest[0]]}")
    verdict.counts.update(refused=len(refused), wrong=len(nearest or []))
    verdict.counts["right"] = len(script.calls) - len(refused) - verdict.counts["wrong"]
    return verdict


def variables_of(history: History, instances: Iterable[int]) -> Counter[str]:
    """How many copies of each variable they have."""
    bound = {each for number in instances for each in history.process.instances[number].bindings}
    return Counter(name for name, _ in bound if name in COUNTED or name not in WEAK)


def allowed_variables(script: Script, history: History) -> tuple[Counter[str], Counter[str]]:
    """The least and the most that the spy can see: a closed library may never have run."""
    process = history.process
    launched = [process.instance_in(call.binary, call.module.slot) for call in script.runs()]
    return variables_of(history, launched), variables_of(history, process.instances)


def registered_variables(summary: str) -> Counter[str]:
    """The same from the spy's summary, in which a slot is known by its count."""
    defined = re.sub(" over [^;]*", "", summary)
    # A late link's copy of the constant may be a mirror.
    defined = re.sub("late: [^;]*", lambda late: late[0].replace("scale", ""), defined)
    pattern = rf"\b(s\d+)_count\b|\b({'|'.join(COUNTED)})\b"
    return Counter(slot or weak for slot, weak in re.findall(pattern, defined))


def spelled(variables: Counter[str]) -> str:
    return " ".join(sorted(variables.elements()))


def judge_registration(folder: Path, graph: Graph, script: Script) -> Verdict:
    if not (script.steps or graph.program.needs or graph.program.modules):
        return Verdict()  # No device code is loaded, so the spy has nothing to log.
    words = [*environment(graph), "./run", *map(str, script.steps)]
    done = attempt(folder, "bash", "-c", 'spy "$@"', "-", *words, limit=RUN_LIMIT)
    summary = done.stdout.strip()
    verdict = Verdict(got=summary, stderr=(folder / "out").read_text(errors="replace"))
    if len((folder / ".spy" / "printed").read_text().split()) != len(script.calls):
        verdict.faults.append("the program stopped early")
    if done.stderr:
        verdict.faults.append(done.stderr.strip().splitlines()[-1])
    judge_messages(graph, done.returncode, verdict)
    if done.returncode:
        return verdict
    if graph.is_whole and (";" in summary or not summary.startswith("image:")):
        verdict.faults.append("not one image")
    kernels = set(re.findall(r"(s\d+)_kernel", summary))
    absent = {call.module.slot for call in script.runs()} - kernels
    has_refusal = verdict.counts["with a refusal"]
    if absent and not has_refusal:
        verdict.faults.append(f"no link has the kernel of {min(absent)}")
    variables = registered_variables(summary)
    bounds = [allowed_variables(script, history) for history in script.histories]
    verdict.expected = " or ".join(dict.fromkeys(spelled(most) for _, most in bounds))
    # The summary does not list all the variables of a late link.
    is_partial = has_refusal or "late: " in summary
    if not any((is_partial or least <= variables) and variables <= most for least, most in bounds):
        verdict.faults.append(f"other copies of variables: {spelled(variables)}")
    return verdict


def check_errors(folder: Path, script: Script) -> list[str]:
    """All but the one for a program that has no image, which says that it works."""
    words = [f"{'--global=' * step.is_global}./{step.binary.file}" for step in script.opens]
    done = attempt(folder, "rdclink", "check", "run", *words)
    errors = done.stderr.split("rdclink: error: ")[1:]
    if done.returncode != bool(errors):
        raise Failure(f"status {done.returncode} from check: {done.stderr}")
    return [error for error in errors if "it works, but" not in error]


def refuses_in_order(folder: Path, graph: Graph, script: Script, on_gpu: bool) -> bool:
    words = ["./run", *map(str, orderly_steps(graph.program, script.opens))]
    spy = [] if on_gpu else ["bash", "-c", 'spy "$@"', "-"]
    done = attempt(folder, *spy, *words, limit=RUN_LIMIT)
    return bool(REFUSAL.search(done.stderr if on_gpu else (folder / "out").read_text()))


def judge_check(folder: Path, graph: Graph, script: Script, on_gpu: bool, verdict: Verdict) -> None:
    errors, happened = check_errors(folder, script), bool(REFUSAL.search(verdict.stderr))
    # check cannot be told that a library becomes global only when it is opened again.
    kinds = {(step.binary, step.is_global) for step in script.opens}
    is_reopened = len(kinds) > len({binary for binary, _ in kinds})
    if happened and not errors and not is_reopened:
        verdict.faults.append("a refusal that check missed")
    if errors and not happened:
        verdict.counts["with a refusal in check's order only"] = 1
        # Taken for global from the start, it would share its classes with its namesakes.
        is_excused = is_reopened and graph.has_callbacks
        if not is_excused and not refuses_in_order(folder, graph, script, on_gpu):
            verdict.faults.append(f"a false alarm of check: {errors[0]}")


def may_hide_a_copy(graph: Graph) -> bool:
    """What docs/limits.md says that check cannot see."""
    holdings = Counter(name for binary in closure([graph.program]) for name in binary.holdings)
    return any(holdings[name] > 1 for name in WEAK)


def judge_stock(folder: Path, graph: Graph, script: Script, tools: Tools) -> Verdict:
    """Without rdclink the values may be wrong. Then, and only then, check must fail."""
    verdict = judge_values(folder, graph, script, tools)
    errors, faults = check_errors(folder, script), verdict.faults
    verdict.counts = Counter({"that work": int(not faults), "that check fails": int(bool(errors))})
    verdict.faults = []
    if faults and not errors and may_hide_a_copy(graph) and "error" not in verdict.got:
        verdict.counts["with a hidden copy"] = 1
    elif faults and not errors:
        verdict.faults.append(f"check missed {faults[0]}")
    if errors and not faults:
        verdict.faults.append(f"a false alarm of check: {errors[0]}")
    return verdict
