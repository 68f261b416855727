"""A CuPy kernel that calls a library's device function, on the library's own variable."""

import ctypes

import cupy
from cupy.cuda.compiler import compile_using_nvrtc

SOURCE = """
extern "C" __device__ int next_count();
extern "C" __global__ void guest(int *out) { *out = next_count(); }
"""


def load_module(library: ctypes.CDLL, source: str) -> cupy.cuda.Module:
    code, _ = compile_using_nvrtc(source, options=("-rdc=true",))
    handle = ctypes.c_void_p()
    error = library.rdclink_load_module(code, ctypes.c_size_t(len(code)), ctypes.byref(handle))
    if error:
        raise RuntimeError(f"rdclink_load_module gave CUDA error {error}")
    module = cupy.cuda.Module()
    module.ptr = handle.value
    return module


counter = ctypes.CDLL("./libcounter.so")
before = counter.bump_and_read()
out = cupy.zeros(1, cupy.int32)
module = load_module(counter, SOURCE)
module.get_function("guest")((1,), (1,), (out,))
print(before, out.item(), counter.bump_and_read())
