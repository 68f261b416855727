"""Draws the files of a program from the features."""

import random
import re
from dataclasses import dataclass

from features import COMMON, FEATURES, MAIN, Feature

# Beside machine code, which the ordinary link needs. Most files have IR and PTX.
CODES = ["[sm_90,lto_90,compute_90]"] * 6 + ["[sm_90,lto_90]"] * 2 + ["sm_90"]
FLAGS = [[], [], [], ["-lineinfo"], ["-Xptxas=-O1"], ["-Xcompiler=-fvisibility=hidden"]]


@dataclass
class File:
    name: str
    text: str  # in which EDIT is a number that an edit changes
    flags: list[str]


def filled(text: str, name: str, rng: random.Random) -> str:
    return re.sub("#", lambda _: str(rng.randint(2, 40)), text.replace("@", name))


def draw_features(rng: random.Random) -> dict[str, Feature]:
    """Half of the programs call nothing through a pointer, and so can have whole pieces."""
    has_pointers = rng.random() < 0.5
    kinds = [k for k, f in FEATURES.items() if has_pointers or not f.calls_through_pointers]
    return {f"{kind}{n}": FEATURES[kind] for n, kind in enumerate(rng.choices(kinds, k=7))}


def draw_kernel(number: int, features: dict[str, Feature], rng: random.Random) -> str:
    lines = [f"__global__ void kernel{number}(int *slot) {{", "  int x = *slot + EDIT;"]
    for name in rng.choices(list(features), k=rng.randint(2, 7)):
        use = filled(rng.choice(features[name].uses), name, rng)
        lines.append(f"  x = (31U * x + int({use})) % 100003;")
    lines += ["  *slot = x;", "}"]
    lines.append(f"void launch{number}(int *slot) {{ kernel{number}<<<1, 1>>>(slot); }}")
    return "\n".join(lines)


def draw_files(rng: random.Random) -> list[File]:
    features, count = draw_features(rng), rng.randint(2, 4)
    header = [COMMON, *(filled(each.header, name, rng) for name, each in features.items())]
    header += [f"void prepare{n}(int), launch{n}(int *);" for n in range(count)]
    owners = {name: rng.randrange(count) for name in features}
    limit = rng.choice([[], [], [], ["-maxrregcount=64"]])
    files = []
    for number in range(count):
        own = {name: each for name, each in features.items() if owners[name] == number}
        lines = [*header, *(filled(each.definition, name, rng) for name, each in own.items())]
        hosts = " ".join(filled(each.host, name, rng) for name, each in own.items())
        lines += [f"void prepare{number}(int round) {{ {hosts} }}"]
        lines += [draw_kernel(number, features, rng)]
        if not number:
            main = MAIN.replace("PREPARATIONS", ", ".join(f"prepare{n}" for n in range(count)))
            lines += [main.replace("LAUNCHES", ", ".join(f"launch{n}" for n in range(count)))]
        codes = rng.choice(CODES) if number else CODES[0]
        flags = [f"-gencode=arch=compute_90,code={codes}", *rng.choice(FLAGS), *limit]
        files.append(File(f"file{number}", "\n".join(lines) + "\n", flags))
    rng.shuffle(files)
    return files
