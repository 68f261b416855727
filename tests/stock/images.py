"""Reads the kernels of a binary's image, without the help of rdclink."""

import hashlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CUBIN, REGISTER_COUNT, ENTRY = 2, 0x2F, 0x10


@dataclass(frozen=True)
class Kernel:
    registers: int
    code: str


def text_at(strings: bytes, offset: int) -> str:
    return strings[offset : strings.index(b"\0", offset)].decode()


def sections_of(elf: bytes) -> dict[str, bytes]:
    (start,) = struct.unpack_from("<Q", elf, 0x28)
    count, names = struct.unpack_from("<HH", elf, 0x3C)
    rows = [struct.unpack_from("<I20xQQ", elf, start + 64 * i) for i in range(count)]
    contents = [elf[offset : offset + size] for _, offset, size in rows]
    return {text_at(contents[names], row[0]): data for row, data in zip(rows, contents)}


def cubins_of(fatbins: bytes) -> Iterator[tuple[int, bytes]]:
    while fatbins := fatbins.lstrip(b"\0"):
        (size,) = struct.unpack_from("<Q", fatbins, 8)
        entries, fatbins = fatbins[16 : 16 + size], fatbins[16 + size :]
        while entries:
            kind, header, size, arch = struct.unpack_from("<H2xIQ12xI", entries)
            if kind == CUBIN:
                yield arch, entries[header : header + size]
            entries = entries[header + size :]


def register_counts(info: bytes) -> dict[int, int]:
    """By the index of the symbol. Only attributes of format 4 have a body."""
    counts = {}
    while info:
        form, attribute, size = struct.unpack_from("<BBH", info)
        if form == 4 and attribute == REGISTER_COUNT:
            symbol, counts[symbol] = struct.unpack_from("<II", info, 4)
        info = info[4 + size * (form == 4) :]
    return counts


def kernels_of(binary: Path) -> dict[str, Kernel]:
    """By architecture and name."""
    kernels = {}
    for arch, cubin in cubins_of(sections_of(binary.read_bytes()).get(".nv_fatbin", b"")):
        sections = sections_of(cubin)
        registers = register_counts(sections.get(".nv.info", b""))
        for index, (at, other) in enumerate(struct.iter_unpack("<IxB18x", sections[".symtab"])):
            name = text_at(sections[".strtab"], at)
            # nvlink takes in the device runtime for any undefined symbol, even one that it drops.
            if other & ENTRY and f".text.{name}" in sections and "cuda_device_runtime" not in name:
                code = hashlib.sha1(sections[f".text.{name}"]).hexdigest()[:8]
                kernels[f"sm_{arch} {name}"] = Kernel(registers[index], code)
    return kernels
