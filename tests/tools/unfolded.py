"""Prints a binary's flag for device LTO, its kernels, and its variables with their sizes."""

import struct
import subprocess
import sys
from pathlib import Path

from images import cubins_of, kernels_of, sections_of, text_at

FLAGS_OFFSET, UNFOLDED, OBJECT = 76, 1 << 5, 1


def plain(name: str) -> str:
    """Without parameters, and without what nvcc puts before the name of a static."""
    if name.startswith("__nv_static_"):
        size, rest = name.removeprefix("__nv_static_").split("_", 1)
        name = rest[int(size) + 1 :]
    text = subprocess.check_output(["c++filt", name], text=True).strip()
    return text[: text.index("(")] if text.endswith(")") else text


def variables_of(cubin: bytes) -> set[str]:
    sections = sections_of(cubin)
    found = set()
    for at, info, size in struct.iter_unpack("<IB11xQ", sections[".symtab"]):
        name = text_at(sections[".strtab"], at)
        if info & 15 == OBJECT and not name.startswith((".", "$")):
            found.add(f"{plain(name)}:{size}")
    return found


def main() -> None:
    binary = Path(sys.argv[1])
    data = binary.read_bytes()
    # In these small libraries, the distance to the table is the same in the file as in memory.
    note = data.index(b"\x02\0\0\0rdclink\0") + 12
    (distance,) = struct.unpack_from("<q", data, note)
    (flags,) = struct.unpack_from("<I", data, note + distance + FLAGS_OFFSET)
    kernels = sorted(plain(name.split()[1]) for name in kernels_of(binary))
    _, cubin = next(cubins_of(sections_of(data)[".nv_fatbin"]))
    state = "unfolded" if flags & UNFOLDED else "folded"
    print(state, " ".join(kernels), " ".join(sorted(variables_of(cubin))), sep="; ")


main()
