"""The rules of sharing, stated apart from rdclink: which copies are one variable.

Each slot or weak variable that a loaded binary holds belongs to an instance, which has a number.
A newcomer's copy takes the instance of the copies that it is one with, or else starts its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from graph import Binary, Graph, Kind, are_related, closure
from modules import Module


class Unpromised(Exception):
    """The rules promise no value after this step, so it is not generated."""


@dataclass(frozen=True)
class Rules:
    graph: Graph
    unique: dict[Binary, set[str]]  # what the host loader gives one address
    is_wrong: bool = False  # weak variables are never shared: for a test of the comparison


@dataclass(frozen=True)
class Instance:
    module: Module
    # The instance behind each slot and weak variable that it names, its own slot among them.
    bindings: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Loaded:
    copies: dict[str, int]
    scope: list[Binary]  # of the dlopen that loaded it
    is_global: bool


@dataclass(frozen=True)
class Process:
    rules: Rules
    loaded: dict[Binary, Loaded] = field(default_factory=dict)
    handles: tuple[Binary, ...] = ()
    instances: dict[int, Instance] = field(default_factory=dict)  # of slots
    count: int = 0

    def one_build(self) -> list[Binary]:
        return closure(binary for binary in self.loaded if binary.in_group)

    def joins(self, newcomer: Binary, other: Binary) -> bool:
        if are_related(newcomer, other) or {newcomer, other} <= set(self.one_build()):
            return True
        if Kind.PLUGIN in (newcomer.kind, other.kind):
            return False
        return other in self.loaded[newcomer].scope or self.loaded[other].is_global

    def unites(self, newcomer: Binary, other: Binary, name: str) -> bool:
        if name in self.rules.unique[newcomer] & self.rules.unique[other]:
            return True
        if not self.joins(newcomer, other):
            return False
        if newcomer.module_in(name) is not other.module_in(name):
            raise Unpromised(f"two definitions of {name} meet")
        return True

    def instance_for(self, newcomer: Binary, name: str, newcomers: list[Binary]) -> int | None:
        """The instance that an older binary has, or another newcomer was just given."""
        united = [newcomer]
        for each in united:
            united += [
                other
                for other in self.loaded
                if each in newcomers
                and other not in united
                and name in other.holdings
                and self.unites(each, other, name)
            ]
        found = {self.loaded[b].copies[name] for b in united if name in self.loaded[b].copies}
        if len(found) > 1:
            raise Unpromised(f"{newcomer.file} needs two copies of {name}")
        return min(found, default=None)

    def definers(self, user: Binary, slot: str) -> list[Binary]:
        offered = [
            other
            for other, state in self.loaded.items()
            if state.is_global or user in state.scope or other in self.loaded[user].scope
        ]
        for candidates in ([user], closure([user]), offered):
            if found := [other for other in candidates if other.module_in(slot)]:
                return found
        raise Unpromised(f"nothing defines {slot} for {user.file}")

    def reach(self, roots: list[Binary]) -> list[Binary]:
        """With their dependencies, and whatever defines their imports."""
        found = closure(roots)
        for user in found:
            slots = [slot for module in user.modules for slot in module.imports]
            more = closure(other for slot in slots for other in self.definers(user, slot))
            found += [other for other in more if other not in found]
        return found

    def check_one_copy(self, roots: list[Binary]) -> None:
        seen: dict[str, int] = {}
        for binary in self.reach(roots):
            for name, number in self.loaded[binary].copies.items():
                if seen.setdefault(name, number) != number:
                    raise Unpromised(f"{roots[0].file} reaches two copies of {name}")

    def bind(self, binary: Binary, module: Module) -> None:
        copies = self.loaded[binary].copies
        bindings = [(name, copies[name]) for name in [module.slot, *module.weak]]
        if self.rules.is_wrong:
            bindings = [(name, copies[module.slot]) for name, _ in bindings]
        for slot in module.imports:
            bindings.append((slot, self.loaded[self.definers(binary, slot)[0]].copies[slot]))
        instance = Instance(module, tuple(bindings))
        if self.instances.setdefault(copies[module.slot], instance) != instance:
            raise Unpromised(f"the copies of {module.name} mean different variables")

    def opened(self, root: Binary, is_global: bool) -> "Process":
        scope = closure([root])
        newcomers = [binary for binary in scope if binary not in self.loaded]
        loaded = self.loaded | {binary: Loaded({}, scope, False) for binary in newcomers}
        after = replace(self, loaded=loaded, instances=dict(self.instances))
        count = self.count
        for binary in newcomers:
            for name in binary.holdings:
                count += 1
                loaded[binary].copies[name] = after.instance_for(binary, name, newcomers) or count
        for binary in scope if is_global else []:
            loaded[binary] = replace(loaded[binary], is_global=True)
        after.check_one_copy(after.one_build())
        for binary in loaded:
            after.check_one_copy([binary])
            for module in binary.modules:
                after.bind(binary, module)
        return replace(after, handles=(*self.handles, root), count=count)

    def closed(self, root: Binary) -> Iterator["Process"]:
        """Each process that may result, since a library that shares its link stays loaded."""
        handles = list(self.handles)
        handles.remove(root)
        kept = self.reach(handles)
        idle = [binary for binary in self.reach([root]) if binary not in kept]
        for size in range(len(idle) + 1):
            for gone in combinations(idle, size):
                rest = {
                    binary: replace(state, scope=[b for b in state.scope if b not in gone])
                    for binary, state in self.loaded.items()
                    if binary not in gone
                }
                if not set(gone) & set(self.reach(list(rest))):
                    yield replace(self, loaded=rest, handles=tuple(handles))

    def instance_in(self, binary: Binary, slot: str) -> int:
        return self.loaded[binary].copies[slot]


def started(rules: Rules) -> Process:
    return Process(rules).opened(rules.graph.program, is_global=True)
