"""rdclink run python3 setup.py build_ext --inplace"""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="sides",
    py_modules=[],
    cmdclass={"build_ext": BuildExtension},
    ext_modules=[
        CUDAExtension(
            name,
            ["bind.cpp", "side.cu"],
            libraries=["counter"],
            library_dirs=["."],
            extra_compile_args={"nvcc": ["-rdc=true"]},
            extra_link_args=["-Wl,-rpath,$ORIGIN"],
            dlink=dlink,  # makes no difference
        )
        for name, dlink in (("left", True), ("right", False))
    ],
)
