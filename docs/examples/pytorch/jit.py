"""rdclink run python3 -c 'import jit'"""

from pathlib import Path

from torch.utils.cpp_extension import load

here = Path(__file__).resolve().parent
middle = load(
    "middle",
    [str(here / "bind.cpp"), str(here / "side.cu")],
    extra_cuda_cflags=["-rdc=true"],
    extra_ldflags=[f"-L{here}", f"-Wl,-rpath,{here}", "-lcounter"],
)
