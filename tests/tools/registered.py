"""Sums up the log of spy.c: the links that existed at the last use of the GPU."""

import json
import re
import subprocess
import sys
from pathlib import Path

# The device runtime registers symbols of its own.
DEVICE_RUNTIME = re.compile("cuda_device_runtime|__nv_dummy|_3d_device|cudartError|__CNPRT")


def defined_in(fatbin: Path) -> dict[str, str]:
    """Maps each symbol of the code to its plain name. Fails if the driver could not link it."""
    report = json.loads(subprocess.check_output(["rdclink", "inspect", "--json", fatbin]))
    symbols = [s for code in report["files"][0]["linked_code"] for s in code["symbols"]]
    defined = {
        s["name"]: s["demangled"].split("(")[0] for s in symbols if s["linkage"] != "undefined"
    }
    missing = [
        s["name"] for s in symbols if s["name"].startswith("_Z") and s["name"] not in defined
    ]
    if missing:
        sys.exit(f"{fatbin} leaves {missing} undefined")
    return defined


def main(folder: Path) -> None:
    lines = (folder / "log").read_text().splitlines()
    last_use = max((i for i, line in enumerate(lines) if line.startswith("use")), default=0)
    kinds: dict[str, str] = {}
    names: dict[str, set[str]] = {}
    for event, link, detail in (line.split() for line in lines[:last_use]):
        if event == "register":
            kinds[link], names[link] = detail, set()
        elif event == "unregister":
            del kinds[link]
        elif event == "symbol":
            names[link].add(detail)
    summary = []
    for link, kind in kinds.items():
        defined = defined_in(folder / f"{link}.fatbin")
        own = {name for name in names[link] if not DEVICE_RUNTIME.search(name)}
        if own - defined.keys():
            sys.exit(f"link {link} lacks the code of {sorted(own - defined.keys())}")
        summary.append(f"{kind}: {' '.join(sorted(defined[n] for n in own))}")
    print("; ".join(sorted(summary)))


main(Path(sys.argv[1]))
