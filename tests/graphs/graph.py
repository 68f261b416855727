"""What a graph is: binaries, the modules in them, and what is done to them after the link."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import PurePath

from modules import Module

GROUP = "libg.rdcgroup.so"


class Kind(Enum):
    LIBRARY = "library"
    PLUGIN = "plugin"
    PROGRAM = "program with an image"
    PLAIN_PROGRAM = "program without an image"


@dataclass(eq=False)
class Binary:
    file: str
    kind: Kind
    objects: list[Module] = field(default_factory=list)
    archives: list[Module] = field(default_factory=list)  # each is the one member of an archive
    needs: list["Binary"] = field(default_factory=list)
    omits: list["Binary"] = field(default_factory=list)  # it uses these and does not name them
    in_group: bool = False
    is_old: bool = False
    edits: list[str] = field(default_factory=list)  # from edits.EDITS
    former_files: list[str] = field(default_factory=list)

    @property
    def modules(self) -> list[Module]:
        return self.objects + self.archives

    @property
    def has_soname(self) -> bool:
        """A library in another folder is the namesake of one here, and is known by its path."""
        return PurePath(self.file).name == self.file

    @property
    def holdings(self) -> list[str]:
        """The slots and weak variables of which it has a copy."""
        return list(dict.fromkeys(name for m in self.modules for name in [m.slot, *m.weak]))

    def module_in(self, slot: str) -> Module | None:
        return next((module for module in self.modules if module.slot == slot), None)

    def __str__(self) -> str:
        words = [
            self.kind.value,
            *(module.name for module in self.objects),
            *(f"lib{module.name}.a" for module in self.archives),
            *(f"needs {other.file}" for other in self.needs),
            *(f"omits {other.file}" for other in self.omits if other not in self.needs),
            *["in the group"] * self.in_group,
            *["old"] * self.is_old,
            *self.edits,
        ]
        return f"{self.file}({', '.join(words)})"


def closure(roots: Iterable[Binary]) -> list[Binary]:
    """The roots and their dependencies, direct or not."""
    found = list(dict.fromkeys(roots))
    for binary in found:
        found += [other for other in binary.needs if other not in found]
    return found


def are_related(one: Binary, other: Binary) -> bool:
    return one in closure([other]) or other in closure([one])


@dataclass
class Graph:
    binaries: list[Binary]  # in the order of linking, so the program is last
    is_whole: bool  # one image covers it all
    has_callbacks: bool = False

    @property
    def program(self) -> Binary:
        return self.binaries[-1]

    @property
    def members(self) -> list[Binary]:
        return [binary for binary in self.binaries if binary.in_group]

    def __str__(self) -> str:
        return " ".join(map(str, self.binaries))
