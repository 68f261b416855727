"""differential.py NVCC ROUNDS: links random lines with nvcc and rdclink, and compares the cubins.

The cubins are read here, so that the comparison does not rest on rdclink's readers.
"""

import random
import struct
import subprocess
import sys
from pathlib import Path

ARCHS = {
    "plain": [
        ["-arch=sm_80"],
        ["-arch", "sm_86"],
        ["-gencode=arch=compute_90,code=sm_90"],
        ["-arch=sm_100"],
    ],
    "debug": [["-arch=sm_90", "-G"], ["--gpu-architecture=sm_90", "--device-debug"]],
    "lto": [["-arch=sm_90", "-dlto"]],
}
EXTRAS = [
    ["-lineinfo"],
    ["-O3"],
    ["-Xcompiler", "-fPIC"],
    ["-m64"],
    ["-Xnvlink", "-ignore-host-info"],
    ["-t2"],
]


def sections(path: str) -> dict[str, bytes]:
    """The contents that the GPU gets, and the names of the symbols."""
    data = Path(path).read_bytes()
    (table,) = struct.unpack_from("<Q", data, 0x28)
    count, names = struct.unpack_from("<HH", data, 0x3C)
    headers = [struct.unpack_from("<IIQQQQI", data, table + 64 * i) for i in range(count)]

    def text(strings: int, offset: int) -> str:
        start = headers[strings][4] + offset
        return data[start : data.index(0, start)].decode()

    found = {}
    for name, kind, _, _, offset, size, link in headers:
        title = text(names, name)
        if title.startswith((".text.", ".nv.constant", ".nv.global")):
            found[title] = bytes(size) if kind == 8 else data[offset : offset + size]
        elif kind == 2:
            entries = struct.iter_unpack("<IBBHQQ", data[offset : offset + size])
            found[title] = repr(sorted((text(link, e[0]), e[4], e[5]) for e in entries)).encode()
    return found


def random_line(rng: random.Random, number: int) -> list[str]:
    kind = rng.choice(["plain", "plain", "plain", "debug", "lto"])
    objects = [f"{kind}/m{i}.o" for i in range(rng.randint(1, 4))]
    rng.shuffle(objects)
    direct = rng.randint(1, len(objects))
    words = objects[:direct]
    if objects[direct:]:
        subprocess.run(["ar", "rcs", f"lib{number}.a", *objects[direct:]], check=True)
        words += rng.choice([[f"lib{number}.a"], ["-L.", f"-l{number}"]])
    for option in [rng.choice(ARCHS[kind]), *rng.sample(EXTRAS, rng.randint(0, 2))]:
        words = option + words if rng.random() < 0.5 else words + option
    return words


def main(nvcc: str, rounds: int) -> None:
    rng = random.Random(1)
    for number in range(rounds):
        words = random_line(rng, number)
        subprocess.run([nvcc, "-dlink", "-cubin", "-o", "theirs.cubin", *words], check=True)
        # Parts give the same program in other bytes.
        link = ["rdclink", "link", "--lto-parts=1", "-cubin", "-o", "ours.cubin"]
        subprocess.run([*link, *words], check=True)
        theirs, ours = sections("theirs.cubin"), sections("ours.cubin")
        different = [
            name for name in theirs.keys() | ours.keys() if theirs.get(name) != ours.get(name)
        ]
        if different or not any(name.startswith(".text.") for name in ours):
            sys.exit(f"{' '.join(words)}: these differ: {different}")


main(sys.argv[1], int(sys.argv[2]))
