"""Draws projects that work with the stock tools: a program and up to three libraries."""

import random
from dataclasses import dataclass
from enum import Enum

RECIPES = 16  # for each name, so that compiled objects serve many projects
ARCHS = [
    ["-arch=sm_90"],
    ["-gencode=arch=compute_90,code=sm_90"],
    ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"],
    ["-gencode=arch=compute_80,code=sm_90"],
    ["-arch=sm_90a"],
]
LTO_ARCHS = [
    ["-arch=sm_90", "-dlto"],
    ["-gencode=arch=compute_90,code=lto_90"],
    ["-gencode=arch=compute_90,code=[sm_90,lto_90]"],
]


class Way(Enum):
    ONE_STEP = "one step"
    TWO_STEPS = "two steps"
    CMAKE = "CMake"


@dataclass(frozen=True)
class Recipe:
    """How the two files of one binary are compiled."""

    name: str
    version: int
    archs: tuple[str, ...]
    flags: tuple[str, ...]
    has_lto: bool
    has_pointers: bool

    def result(self, call: int) -> int | None:
        """What part.cu gives at that call, from 1. Device LTO need not flush to zero."""
        if self.has_lto and "--use_fast_math" in self.flags:
            return None
        callee = self.version + 2 * ("--use_fast_math" not in self.flags)
        return callee + 100 * call + self.version * (1010 + 10000 * self.has_pointers)


@dataclass
class Binary:
    recipe: Recipe | None  # None for a program without device code
    file: str
    cudart: str = "static"
    link_options: tuple[str, ...] = ()
    callee_in_archive: bool = False
    is_extension: bool = False
    is_opened: bool = False
    need: "Binary | None" = None

    def __str__(self) -> str:
        recipe = self.recipe
        words = [*recipe.archs, *recipe.flags] if recipe else []
        words += [f"{self.cudart} cudart", *self.link_options]
        words += ["archive"] * self.callee_in_archive + ["opened"] * self.is_opened
        words += [f"needs {self.need.file}"] if self.need else []
        return f"{self.file}({' '.join(words)})"


@dataclass
class Project:
    way: Way
    libraries: list[Binary]
    program: Binary

    @property
    def binaries(self) -> list[Binary]:
        return [*self.libraries, self.program]

    def __str__(self) -> str:
        return f"{self.way.value}: {' '.join(map(str, self.binaries))}"


def recipe_of(name: str, number: int) -> Recipe:
    rng = random.Random(f"{name} {number}")
    version, has_lto = rng.randint(1, 4), rng.random() < 0.3
    # A pointer is taken to pass between a program and its libraries, which then share an image.
    has_pointers = name != "program" and rng.random() < 0.4
    flags = [f"-DENTRY={name}", f"-DVERSION={version}", f"-DTABLE={rng.choice([1, 50, 10000])}"]
    flags += [f"-DPOINTERS={has_pointers:d}", f"-DHELD={rng.choice([2, 128])}"]
    flags += [f"-DDEAD={rng.choice([0, 0, 1, 2 - has_lto])}"]
    flags += rng.choice([[], [], ["--use_fast_math"], ["-fmad=false"], ["-lineinfo"]])
    visibility = rng.choice(["", "", "hidden", "visible"])
    flags += ["-Xcompiler=-fvisibility=hidden"] * (visibility == "hidden")
    flags += ["-device-entity-has-hidden-visibility=false"] * (visibility == "visible")
    # The stock tools too mix up kernels of one name, if those are exported.
    flags += [f"-DSPACE={name + '_space' if visibility == 'visible' else 'common'}"]
    archs = rng.choice(LTO_ARCHS if has_lto else ARCHS)
    return Recipe(name, version, tuple(archs), tuple(flags), has_lto, has_pointers)


def draw_binary(rng: random.Random, name: str, file: str, can_prune: bool) -> Binary:
    recipe = recipe_of(name, rng.randrange(RECIPES))
    while "-DDEAD=2" in recipe.flags and not can_prune:
        recipe = recipe_of(name, rng.randrange(RECIPES))
    options = ["-dlto", "-arch=sm_90"] if recipe.has_lto else list(recipe.archs)
    if len(options) == 2 and not recipe.has_lto and rng.random() < 0.5:
        options = options[1:]
    if recipe.has_lto and not recipe.has_pointers and rng.random() < 0.3:
        options.append("-maxrregcount=32")
    if "-DDEAD=2" not in recipe.flags and rng.random() < 0.2:
        options.append("-Xnvlink=-ignore-host-info")
    return Binary(
        recipe, file, rng.choice(["static", "shared"]), tuple(options), rng.random() < 0.3
    )


def draw_project(rng: random.Random) -> Project:
    way = rng.choices(list(Way), [45, 49, 6])[0]
    libraries: list[Binary] = []
    for name in ["one", "two", "three"][: rng.randint(1, 3)]:
        is_opened = rng.random() < 0.4
        is_extension = is_opened and rng.random() < 0.6
        # nvlink drops nothing if it is given host code, which for CMake the static cudart is.
        can_prune = way is Way.TWO_STEPS or (way is Way.ONE_STEP and not is_extension)
        library = draw_binary(rng, name, f"lib{name}.so", can_prune and all_link(libraries))
        library.is_opened, library.is_extension = is_opened, is_extension
        assert library.recipe
        needs = [
            other
            for other in libraries
            if not other.is_extension and not (library.recipe.has_pointers and uses_pointers(other))
        ]
        library.need = rng.choice(needs) if needs and rng.random() < 0.3 else None
        libraries.append(library)
    has_code = rng.random() < 0.5
    program = (
        draw_binary(rng, "program", "run", way is Way.TWO_STEPS and all_link(libraries))
        if has_code
        else Binary(None, "run")
    )
    return Project(way, libraries, program)


def uses_pointers(binary: Binary | None) -> bool:
    """Itself, or in a library that it needs."""
    return bool(
        binary and binary.recipe and (binary.recipe.has_pointers or uses_pointers(binary.need))
    )


def all_link(binaries: list[Binary]) -> bool:
    """Whether none has dead code with an undefined call. For that nvcc takes in the device runtime,
    and of two binaries that have it, one never registers."""
    return not any(each.recipe and "-DDEAD=2" in each.recipe.flags for each in binaries)
