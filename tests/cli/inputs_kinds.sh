#!/bin/bash
# Device code comes as PTX, a cubin or a fatbin too, and from other compilers.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

user one answer
for kind in ptx cubin fatbin; do
  "$NVCC" -rdc=true -arch=sm_90 -$kind -DVALUE=42 "$TESTS/fixtures/pure.cu"
  rdclink link -arch=sm_90 -o image.o one.o pure.$kind
  plain_program run -rdynamic image.o one.o "${SHARED_CUDART[@]}"
  registers "image: one_kernel" ./run one
  computes 42 ./run one
done

gcc -c -xc /dev/null -o offload.o
objcopy --add-section .llvm.offloading=pure.ptx offload.o
fails rdclink link -o image.o offload.o
says "offload.o: damaged device code (in the section .llvm.offloading)"
fails program run one.o offload.o
says "offload.o: damaged device code (in the section .llvm.offloading)"

# What CUDA 12.9 and clang compiled: see tests/samples/README.md.
[[ $(uname -m) == x86_64 ]] || { skip "the samples are for x86_64" && exit; }
for sample in cuda12 clang; do
  library pure "$TESTS/samples/pure_$sample.o"
  program run -rdynamic one.o -lpure
  registers "image: one_kernel" ./run one
  computes 42 ./run one
done
