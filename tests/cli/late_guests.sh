#!/bin/bash
# Code that is compiled at run time calls a library's device functions on its live variables.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cp "$TESTS/../docs/examples/cupy/guest.py" .
cu counter <"$TESTS/../docs/examples/cupy/counter.cu"
library counter --jit -- counter.o
echo 'extern "C" __device__ int next_count(); extern "C" __global__ void guest() { next_count(); }' >guest.cu
"$NVCC" -rdc=true -arch=sm_90 -ptx guest.cu
cat >plain.py <<'EOF'
import ctypes as c
counter, driver, module, kernel = c.CDLL("./libcounter.so"), c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p()
first = counter.bump_and_read()
code = open("guest.ptx", "rb").read()
assert counter.rdclink_load_module(code, c.c_size_t(len(code)), c.byref(module)) == 0
if first > 0:
    assert driver.cuModuleGetFunction(c.byref(kernel), module, b"guest") == 0
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None) == 0
    print(first, counter.bump_and_read())
EOF
SPY_COUNTS=count registers "image: bump count" python3 plain.py
silent
same "guest 0 count" "$(grep ^guest .spy/log)"
counts "1 3" python3 plain.py
if python3 -c 'import cupy' 2>/dev/null; then computes "1 2 3" python3 guest.py; else skip "no CuPy"; fi
