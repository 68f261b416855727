"""Sums up the log of the spy: the links that were loaded, and what was registered with them."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# The device runtime registers symbols of its own.
DEVICE_RUNTIME = re.compile("cuda_device_runtime|__nv_dummy|_3d_device|cudartError|__CNPRT")


def names_in(fatbin: Path, bound: set[str]) -> dict[str, str]:
    """Maps each symbol of the code to its plain name. Fails if the driver could not load it."""
    report = json.loads(subprocess.check_output(["rdclink", "inspect", "--json", fatbin]))
    symbols = [s for code in report["files"][0]["linked_code"] for s in code["symbols"]]
    defined = {
        s["name"]: s["demangled"].split("(")[0] for s in symbols if s["linkage"] != "undefined"
    }
    if bound & defined.keys():
        sys.exit(f"{fatbin} still defines {sorted(bound & defined.keys())}")
    strong = [s["name"] for s in symbols if s["linkage"] == "global"]
    if len(strong) != len(set(strong)):
        sys.exit(f"{fatbin} defines {sorted({n for n in strong if strong.count(n) > 1})} twice")
    return defined


def can_link(fatbin: Path) -> bool:
    """nvlink takes one fatbin from each file."""
    code = fatbin.read_bytes()
    pieces: list[Path] = []
    while code:
        size = 16 + int.from_bytes(code[8:16], "little")
        pieces.append(fatbin.with_suffix(f".{len(pieces)}.fatbin"))
        pieces[-1].write_bytes(code[:size])
        code = code[size:]
    link = ["rdclink", "link", "-w", "-fatbin", "-Xnvlink=-ignore-host-info", "-o", f"{fatbin}.out"]
    return subprocess.run([*link, *pieces[1:]], check=False).returncode == 0


def main(folder: Path) -> None:
    kinds: dict[str, str] = {}
    names: dict[str, set[str]] = defaultdict(set)
    bound: dict[str, set[str]] = defaultdict(set)
    used: dict[str, set[str]] = defaultdict(set)
    for event, link, detail in (line.split() for line in (folder / "log").read_text().splitlines()):
        if event == "wrong":
            sys.exit(f"link {link} uses the {detail} of another link or context")
        if event == "load":
            kinds[link] = detail
        elif event == "launch":
            used[link].add(detail)
        elif event in ("symbol", "bound"):
            (names if event == "symbol" else bound)[link].add(detail)
    summary = []
    for link, kind in kinds.items():
        fatbin = folder / f"{link}.fatbin"
        if kind == "driver" and not can_link(fatbin):
            sys.exit(f"the driver could not link {fatbin}")
        defined = names_in(fatbin, bound[link])
        own = {name for name in names[link] if not DEVICE_RUNTIME.search(name)}
        if kind != "driver":  # which may have dropped what nothing uses
            own &= defined.keys() | used[link]
        if own - defined.keys():
            sys.exit(f"link {link} lacks the code of {sorted(own - defined.keys())}")
        listed = " ".join(sorted(defined[name] for name in own))
        over = " ".join(sorted(bound[link]))
        summary.append(f"late: {listed} over {over}" if over else f"{kind}: {listed}")
    print("; ".join(sorted(summary)))


main(Path(sys.argv[1]))
