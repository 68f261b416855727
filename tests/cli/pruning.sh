#!/bin/bash
# A static link drops what nvcc drops. With a shared library in the image everything stays, unless that fails.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cu spare <<'EOF'
__global__ void spare(int *out) { *out = 1; }
EOF
cu dead <<'EOF'
__device__ int nowhere();
__global__ void dead(int *out) { *out = nowhere(); }
EOF
counter
rdclink link -o static.o counter.o spare.o dead.o
same "count counter_kernel(int*)" "$(image_symbols static.o)"

library counter --no-image -- counter.o spare.o
program run -lcounter
same "count counter_kernel(int*) spare(int*)" "$(image_symbols run)"

library counter --no-image -- counter.o spare.o dead.o
works program run -lcounter
says "unused device code does not link" "dropped dead(int*)" "dropped spare(int*)"
computes 1 ./run counter
works rdclink why spare run
says "dropped, as unused, from the image of run"
fails rdclink link -o image.o libcounter.so -Xnvlink -ignore-host-info
says "undefined device symbol: nowhere()"

# A later need for what was dropped is reported. Only host code differs between these two.
late() {
  echo "__global__ void late(int *out) { *out = 9; } $1" >late.cu
  "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC late.cu
  library counter --no-image -- counter.o late.o dead.o
}
late ""
program run -lcounter 2>/dev/null
late 'void launch(int *out) { late<<<1, 1>>>(out); }'
works ./run
says libcounter.so relink
fails rdclink check run
says "may now use kernels or variables that were dropped"
