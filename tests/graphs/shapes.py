"""Draws a graph from the modules of the pool.

A whole graph is a program that loads every library, with a group for its plugins. Any other may
have underlinking, names that collide, binaries of an older release and edits.
"""

import random
from dataclasses import dataclass, field
from itertools import combinations

from edits import EDITS
from graph import Binary, Graph, Kind, closure
from modules import HIDDEN, MODULES, SLOTS, Module


@dataclass(frozen=True)
class Traits:
    is_whole: bool
    has_image: bool
    underlinks: bool
    collides: bool
    has_group: bool
    has_old: bool
    is_edited: bool
    may_hide: bool


def draw_traits(rng: random.Random, only_whole: bool, may_hide: bool) -> Traits:
    def chance(probability: float) -> bool:
        return rng.random() < probability

    whole = chance(0.15) or only_whole
    return Traits(
        is_whole=whole,
        has_image=chance(0.5) or whole,
        underlinks=chance(0.5) and not whole,
        collides=chance(0.4) and not whole,
        has_group=chance(0.35) or whole,
        has_old=chance(0.3),
        is_edited=chance(0.35) and not whole,
        may_hide=may_hide,
    )


@dataclass
class Draft:
    rng: random.Random
    traits: Traits
    program: Binary
    shared: list[Binary] = field(default_factory=list)
    # Where users of a slot can get it: a binary, or the member of an archive.
    providers: dict[str, list[Binary | Module]] = field(default_factory=dict)

    def add_archive(self, binary: Binary, member: Module) -> None:
        if member not in binary.modules:
            binary.archives.append(member)
            self.add_imports(binary, member)

    def add_imports(self, binary: Binary, module: Module) -> None:
        for slot, uses in module.imports.items():
            provider = self.rng.choice(self.providers[slot])
            # What lends only code may be unloaded, so only a dependency can be counted on for it.
            may_omit = self.traits.underlinks and uses != ["pure"] and binary.kind is Kind.LIBRARY
            if isinstance(provider, Module):
                self.add_archive(binary, provider)
            elif provider not in [binary, *binary.needs, *binary.omits]:
                omitted = provider is self.program or (may_omit and self.rng.random() < 0.7)
                (binary.omits if omitted else binary.needs).append(provider)

    def add_binary(self, kind: Kind) -> Binary:
        binary = Binary(f"libn{len(self.shared)}.so", kind)
        libraries = [other for other in self.shared if other.kind is Kind.LIBRARY]
        if libraries and self.rng.random() < 0.2:
            binary.needs.append(self.rng.choice(libraries))
        self.shared.append(binary)
        return binary

    def choose_home(self, is_rival: bool) -> Binary | None:
        """None stands for an archive."""
        weights = {
            "library": 8,
            "plugin": 5 if self.providers else 1,
            "archive": 4 * (not is_rival),
            "latest": 2 * (bool(self.shared) and not is_rival),
            "program": 1 * (self.traits.has_image and not is_rival),
        }
        [home] = self.rng.choices(list(weights), list(weights.values()))
        if home in ("library", "plugin"):
            return self.add_binary(Kind(home))
        return self.shared[-1] if home == "latest" else self.program if home == "program" else None

    def place(self, module: Module, is_rival: bool) -> None:
        home = self.choose_home(is_rival)
        if home:
            home.objects.append(module)
            self.add_imports(home, module)
        lends = home is self.program and self.traits.underlinks
        if lends or not home or home.kind is Kind.LIBRARY:
            self.providers.setdefault(module.slot, []).append(home or module)

    def fill_slot(self, slot: str) -> None:
        fitting = [
            module
            for module in MODULES
            if module.slot == slot
            and module.imports.keys() <= self.providers.keys()
            and (module.visibility != HIDDEN or self.traits.may_hide)
        ]
        count = 2 if self.traits.collides and self.rng.random() < 0.5 else 1
        # Few variants import nothing, and they always fit: favour the others.
        fitting.sort(key=lambda module: self.rng.random() * (1 if module.imports else 5))
        for index, module in enumerate(fitting[:count]):
            self.place(module, is_rival=index > 0)

    def spread_archives(self) -> None:
        """Links archives into more binaries, which need not use them."""
        members = [p for some in self.providers.values() for p in some if isinstance(p, Module)]
        for member in members:
            for binary in self.shared + [self.program] * self.traits.has_image:
                if self.rng.random() < 0.25:
                    self.add_archive(binary, member)

    def name_omitted(self, binary: Binary) -> None:
        """Makes the binary name what its dependencies omit, as one with an image must."""
        while missing := [
            omitted
            for user in closure([binary])
            for omitted in user.omits
            if omitted not in [*closure([binary]), self.program]
        ]:
            binary.needs.append(missing[0])

    def finish(self) -> Graph:
        rng, traits = self.rng, self.traits
        share = 1 if traits.is_whole else rng.choice([0, 0.3, 0.3, 0.8])
        for binary in rng.sample(self.shared, len(self.shared)):
            starts = binary.kind is Kind.LIBRARY and rng.random() < share
            if starts and binary not in self.program.needs:
                self.program.needs.append(binary)
        graph = Graph([*self.shared, self.program], traits.is_whole)
        for binary in graph.binaries:
            if binary.kind is not Kind.LIBRARY or (binary.needs and rng.random() < 0.5):
                self.name_omitted(binary)
            if binary.kind is Kind.PLUGIN and traits.has_group:
                binary.in_group = traits.is_whole or rng.random() < 0.8
        if graph.members and traits.has_image and any(b.modules for b in closure([self.program])):
            self.program.in_group = traits.is_whole or rng.random() < 0.5
        return graph


def borrows_from_program(graph: Graph, binary: Binary) -> bool:
    return any(graph.program in user.omits for user in closure([binary]))


def can_be_linked(graph: Graph) -> bool:
    for index, binary in enumerate(graph.binaries):
        if any(other not in graph.binaries[:index] for other in binary.needs):
            return False
        if binary.in_group and borrows_from_program(graph, binary):
            return False
    if graph.is_whole and graph.members and not graph.program.in_group:
        return False
    for roots in [graph.members, *([binary] for binary in graph.binaries)]:
        modules = {module for binary in closure(roots) for module in binary.modules}
        if len({module.slot for module in modules}) < len(modules):
            return False
    return len(graph.binaries) > 2


def add_namesake(graph: Graph, rng: random.Random) -> None:
    pairs = list(combinations(graph.binaries[:-1], 2))
    rivals = [
        (one, other)
        for one, other in pairs
        if any(other.module_in(module.slot) not in (None, module) for module in one.modules)
    ]
    if pairs and rng.random() < 0.7:
        one, other = rng.choice(rivals or pairs)
        other.file = f"other/{one.file}"


def add_edits(graph: Graph, rng: random.Random) -> None:
    for binary in graph.binaries:
        binary.edits = rng.choices(EDITS, k=rng.randint(0, 3))


def draw_graph(rng: random.Random, only_whole: bool, may_hide: bool) -> Graph:
    traits = draw_traits(rng, only_whole, may_hide)
    while True:
        program = Binary("run", Kind.PROGRAM if traits.has_image else Kind.PLAIN_PROGRAM)
        draft = Draft(rng, traits, program)
        for slot in sorted(rng.sample(SLOTS, rng.randint(4, 7))):
            draft.fill_slot(slot)
        draft.spread_archives()
        graph = draft.finish()
        if can_be_linked(graph):
            break
    for binary in graph.binaries:
        can_be_old = binary.kind is not Kind.PLUGIN or not borrows_from_program(graph, binary)
        binary.is_old = traits.has_old and rng.random() < 0.5 and can_be_old
    if traits.collides:
        add_namesake(graph, rng)
    if traits.is_edited:
        add_edits(graph, rng)
    return graph
