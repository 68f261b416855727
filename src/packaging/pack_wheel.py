"""pack_wheel.py VERSION PREFIX FOLDER: packs an installed prefix as a wheel in FOLDER.

pip puts it back together under its own prefix, where CMake finds the package through PATH.
"""

import base64
import hashlib
import platform
import sys
import zipfile
from pathlib import Path


def contents(name: str, version: str, tag: str, prefix: Path) -> dict[str, bytes]:
    files = {}
    for scheme, folder in (("scripts", "bin"), ("data/share", "share")):
        # A wheel cannot hold links, so the one-word compilers become copies.
        for path in sorted((prefix / folder).rglob("*")):
            if path.is_file():
                place = path.relative_to(prefix / folder)
                files[f"{name}.data/{scheme}/{place}"] = path.read_bytes()
    files[f"{name}.dist-info/METADATA"] = (
        f"Metadata-Version: 2.1\nName: rdclink\nVersion: {version}\n"
        "License: MIT, with libraries under the terms in share/doc/rdclink/licences\n"
        "Summary: Links CUDA relocatable device code across shared libraries\n"
    ).encode()
    files[f"{name}.dist-info/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: rdclink\nRoot-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    return files


def record_line(path: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(data)}\n"


def main(version: str, prefix: str, folder: str) -> None:
    name, tag = f"rdclink-{version}", f"py3-none-manylinux_2_17_{platform.machine()}"
    files = contents(name, version, tag, Path(prefix))
    record = f"{name}.dist-info/RECORD"
    files[record] = ("".join(map(record_line, files, files.values())) + f"{record},,\n").encode()
    with zipfile.ZipFile(Path(folder, f"{name}-{tag}.whl"), "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if "/scripts/" in path else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main(*sys.argv[1:])
