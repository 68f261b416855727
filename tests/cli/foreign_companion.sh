#!/bin/bash
# An archive can be named as the companion of a library that was built without rdclink.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

pure && user left answer && counter
echo 'int vendor(void) { return 1; }' | gcc -fPIC -c -xc - -o vendor.o
plain_library vendor vendor.o
ar rcs libvendor_device.a pure.o
host_object
link=(g++ host.o left.o -rdynamic -o run -L. -lvendor "-Wl,-rpath,$PWD")
fails rdclink wrap "${link[@]}"
says "undefined device symbol: answer()"
rdclink wrap --companion libvendor.so=libvendor_device.a "${link[@]}"
registers "image: left_kernel" ./run left
computes 42 ./run left
computes 42 env CUDA_FORCE_PTX_JIT=1 ./run left

# A static twin gives the host references, so that dead code can be dropped.
cu dead <<'EOF'
__device__ int nowhere();
__global__ void dead(int *out) { *out = nowhere(); }
EOF
user right
plain_library counter counter.o dead.o "${SHARED_CUDART[@]}"
ar rcs libcounter_nv.a counter.o dead.o
fails rdclink link -o image.o right.o libcounter.so
says "nowhere()" "libcounter.so has no companion"
works rdclink link -o image.o right.o libcounter.so --companion libcounter.so=libcounter_nv.a
says "dropped dead(int*)"

fails rdclink link -o image.o right.o libcounter.so --companion libcounter.so=missing.a
says "missing.a: No such file"
