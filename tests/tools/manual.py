"""Checks the manual against itself and against the program.

manual.py links FOLDER          every link of every page under FOLDER leads somewhere
manual.py names COMMANDS MAN    that page, the man page and --help name the same things
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def dead_links(folder: Path) -> Iterator[str]:
    for page in [folder / "README.md", *folder.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([^)]+)\)", prose(page)):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page}: {link} leads nowhere"


def mismatches(commands: Path, man: Path) -> Iterator[str]:
    # The first cell of each row of the tables of commands, options and variables.
    cells = re.findall(r"^\| (`.*?`) \|", commands.read_text().split("## check")[0], re.MULTILINE)
    options = r"(?m)(?<![\w-])--[a-z][a-z-]+|(?:(?<=`)|(?<=^  )|^)rdclink (?!links)[a-z]+"
    variables = r"\b(?:RDCLINK|NVCC|XDG|NO)_[A-Z_]+"
    man_text = re.sub(r"\\f.", "", man.read_text()).replace("\\-", "-")
    usage = subprocess.check_output(["rdclink", "--help"], text=True)
    for name, text, pattern in [
        ("--help", usage, options),
        (man, man_text, f"{options}|{variables}"),
    ]:
        theirs, ours = (set(re.findall(pattern, each)) for each in (text, " ".join(cells)))
        for word in sorted((theirs ^ ours) - {"--help", "--version"}):
            yield f"{word} is only in {name if word in theirs else commands}"


if __name__ == "__main__":
    paths = map(Path, sys.argv[2:])
    faults = list(dead_links(*paths) if sys.argv[1] == "links" else mismatches(*paths))
    sys.exit("\n".join(faults) or None)
