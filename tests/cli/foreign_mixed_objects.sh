#!/bin/bash
# A library may mix RDC with ordinary CUDA objects, and what nobody needs of it fails no link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && pure && user one answer
cu whole -rdc=false <<<'__global__ void whole() {} void start() { whole<<<1, 1>>>(); }'
"$NVCC" -shared -arch=sm_90 pure.o whole.o -o libvendor.so
works rdclink inspect libvendor.so
says pure.cu
works program taking -rdynamic one.o -lvendor && silent
computes 42 ./taking one

ld -r counter.o whole.o -o joined.o
works program joined -rdynamic joined.o && silent
computes 1 ./joined counter

objcopy -O binary --only-section=__nv_relfatbin libvendor.so code
head -c "$(stat -c %s code)" /dev/zero | tr '\0' x >noise
objcopy --update-section __nv_relfatbin=noise libvendor.so
works program unaffected -rdynamic counter.o -Wl,--no-as-needed -lvendor && silent
works rdclink check unaffected && silent
computes 1 ./unaffected counter
fails program needy one.o -lvendor
says "undefined device symbol: answer()" "libvendor.so: its device code is not a fatbin"

# A copy that a library hides is its own, as in NVSHMEM's host library. One that it exports is not.
echo '{ global: counter; local: *; };' >exports
"$NVCC" -shared -arch=sm_90 counter.o -o libhiding.so -Xlinker --version-script=exports
works program both counter.o -Wl,--no-as-needed -lhiding && silent
works rdclink check both && silent
"$NVCC" -shared -arch=sm_90 counter.o -o libhiding.so
works program both counter.o -Wl,--no-as-needed -lhiding
says "keeps its own copy"
fails rdclink check both
