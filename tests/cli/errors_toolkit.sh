#!/bin/bash
# Objects that are newer than the toolkit, and a toolkit that lacks what a link needs.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter
fake_toolkit "[[ \$1 == --version ]] || { echo \"nvlink fatal   : Input file 'sm_90.a:0.o' newer than toolkit (990 vs 130)\"; exit 1; }"
fails rdclink link -o image.o counter.o
says "newer than the toolkit" "counter.cu in counter.o" "is from CUDA 1" --nvcc

fake_toolkit
rm toolkit/lib64 toolkit/nvvm
counter "-gencode=arch=compute_90,code=lto_90"
fails rdclink link -o image.o counter.o
says "cannot find libcudadevrt.a"
fails rdclink link -o image.o counter.o -L"$CUDA_LIB"
says "device LTO needs libnvvm.so"
unset RDCLINK_NVCC

cu m3 -DINDEX=3 -DPREVIOUS=0 <"$TESTS/fixtures/varied.cu"
cu m0 -DINDEX=0 -DPREVIOUS=0 <"$TESTS/fixtures/varied.cu"
fails rdclink link -o image.o m3.o m0.o -cudadevrt none
says "m3.cu in m3.o calls the device runtime"
