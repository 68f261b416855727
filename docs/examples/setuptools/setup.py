"""Two extensions that count on one device variable of a shared library."""

import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SIDES = ["left", "right"]


class BuildWithRdclink(build_ext):
    def compile_cuda(self, source: str, name: str) -> str:
        output = str(Path(self.build_temp, f"{name}.o"))
        flags = ["-dc", "-arch=sm_90", "-Xcompiler=-fPIC", f"-I{sysconfig.get_path('include')}"]
        self.spawn(["nvcc", *flags, f"-DSIDE={name}", source, "-o", output])
        return output

    def build_extensions(self) -> None:
        paths = [self.get_ext_fullpath(side) for side in SIDES]
        folder = Path(paths[0]).parent
        for each in (folder, Path(self.build_temp)):
            each.mkdir(parents=True, exist_ok=True)
        self.built_library = str(folder / "libcounter.so")
        self.built_group = str(folder / "libsides.rdcgroup.so")

        counter = self.compile_cuda("counter.cu", "counter")
        self.spawn(["rdclink", "wrap", "g++", "-shared", counter, "-o", self.built_library])
        for side, path in zip(SIDES, paths):
            inputs = [self.compile_cuda("side.cu", side), f"-L{folder}", "-lcounter"]
            wrap = ["rdclink", "wrap", "--plugin", "--group", self.built_group]
            self.spawn([*wrap, "g++", "-shared", *inputs, "-Wl,-rpath,$ORIGIN", "-o", path])
        self.spawn(["rdclink", "group", "-o", self.built_group, *paths])

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        for path in (self.built_library, self.built_group):
            self.copy_file(path, ".")


setup(
    name="sides",
    version="1.0",
    py_modules=[],
    ext_modules=[Extension(side, ["side.cu"]) for side in SIDES],
    cmdclass={"build_ext": BuildWithRdclink},
)
