#!/bin/bash
# A compiler that only leads to nvcc gets nvcc's treatment, whatever it does to its words.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cp "$TESTS/fixtures/nvcc_wrapper.sh" compiler
flags=(--relocatable-device-code=true -arch=sm_90 "-Wl,-rpath,$PWD")
counter && user left && plain_program host
library counter counter.o
mkdir "dé tmp"
TMPDIR="$PWD/dé tmp" works rdclink wrap ./compiler "${flags[@]}" -shared -Wl,--as-needed -o libleft.so left.o "$PWD/libcounter.so"
silent
[[ $(dynamic NEEDED libleft.so) == *libcounter.so* ]] || fail "the dependency is gone"
counts "1 2" ./host +left left counter

# Under run, with a toolkit that PATH does not lead to, and a cache that has seen the same words.
export CUDA_ROOT CCACHE_DIR=$PWD/ccache CXX=./compiler
! have ccache || CXX="ccache ./compiler"
cp "$TESTS/fixtures/user.cu" left.cpp
flags+=(-DNAME=left -DCALLED=next_count -I"$TESTS/cases")
# shellcheck disable=SC2016
build_with() { works rdclink run "$1" sh -c '$CXX "$@"' - "${flags[@]}" "${@:2}"; }
build_with -- -c left.cpp -o left.o
[[ $(readelf -sW left.o | grep ' _Z11left_kernelPi$') == *DEFAULT* ]] || fail "the kernel is hidden"
build_with --lto -c left.cpp -o left.o
works rdclink inspect left.o && says "sm_90, compute_90, lto_90"
build_with -- left.cpp host.o -rdynamic -L. -lcounter -o run
counts "1 2" ./run left counter
