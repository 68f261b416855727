#!/bin/bash
# Each release's nvlink decides which code serves an architecture.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

unit special -arch=sm_90a <<<'__device__ int fast() { return 3; } RUN(special, 7)'
unit caller <<<'__device__ int fast(); RUN(caller, fast())'
"$NVCC" -dlink -arch=sm_90 special.o caller.o -o theirs.o
works rdclink link -arch=sm_90 special.o caller.o -o ours.o && silent
same "$(image_symbols theirs.o)" "$(image_symbols ours.o)"
works rdclink link special.o caller.o -o any.o && silent
same sm_90a "$(image_archs any.o)"

# Where nvlink passes over a module, both say so.
unit older -gencode=arch=compute_80,code=sm_80 <<<'RUN(older, 1)'
unit embedded -gencode=arch=compute_87,code=sm_87 <<<'RUN(embedded, 2)'
"$NVCC" -dlink -arch=sm_87 older.o embedded.o -o theirs.o 2>warned
works rdclink link -arch=sm_87 older.o embedded.o -o ours.o
same "$(image_symbols theirs.o)" "$(image_symbols ours.o)"
if [[ -s warned ]]; then says older.cu; else silent; fi

# Device LTO of objects without PTX.
codes="-gencode=arch=compute_90,code=[sm_90,lto_90]"
pure 42 "$codes" && user asking answer "$codes"
works rdclink link -dlto -arch=sm_90 asking.o pure.o -o ours.o
[[ $(image_symbols ours.o) != *answer* ]] || fail "the call was not inlined"

# A cubin's virtual architecture has had three places.
newest=90
[[ $("$NVCC" --list-gpu-code) != *sm_100* ]] || newest=100
pure 42 -gencode=arch=compute_80,code=sm_$newest && user asking answer -gencode=arch=compute_$newest,code=sm_$newest
library pure pure.o
works rdclink link asking.o libpure.so -o ours.o
# The nvlink of 12.8 leaves the image at the newer one.
[[ $("$NVCC" --version) == *"release 12.8"* ]] || says "compiled for compute_80, which lowers the whole image"
