#!/bin/bash
# Where the driver must link and cannot, one message gives the cause and the cure.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

has_gpu || exit 77
newer=-gencode=arch=compute_120,code=sm_120
counter $newer && user left next_count $newer && plain_program host
library counter counter.o && library left left.o -lcounter
computes "error error" ./host +left left left
says "the driver must link them, and cannot" "has no code for this GPU" "compile it for sm_"
same 1 "$(grep -c ^rdclink: out)"

# NEWER_CUDA names a toolkit that is newer than the driver.
[[ -x ${NEWER_CUDA:-}/bin/nvcc ]] || { skip "no NEWER_CUDA" && exit 77; }
NVCC=$NEWER_CUDA/bin/nvcc counter && NVCC=$NEWER_CUDA/bin/nvcc user left
export RDCLINK_NVCC=$NEWER_CUDA/bin/nvcc
library counter counter.o && library left --no-image -- left.o -lcounter
computes 1 ./host +counter counter
computes error ./host +left left
says "was compiled with CUDA" "update the driver"
