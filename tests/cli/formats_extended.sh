#!/bin/bash
# Binaries of release 2.0.0, which extended format version 2, are read whole and work among today's.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 && -e $CUDA_LIB/libcudart.so.13 ]] || { skip "the samples are for x86_64 and CUDA 13" && exit 77; }
cp "$TESTS"/samples/version2_extended/* .
export LD_LIBRARY_PATH=$CUDA_LIB:$PWD
plain_program host
works rdclink check run liblate.so && silent
works rdclink inspect libleft.so libg.rdcgroup.so && says user.cu counter_kernel
registers "image: count counter_kernel left_kernel" ./run left
counts "1 2" ./host +plugin plugin counter

# A library runs from its own image, and a late plugin binds its own.
registers "image: count counter_kernel; late: late_kernel over count" ./host +counter counter +late late
same 0 "$(spied link)"
counts "1 2 3" ./host +counter counter +late late counter

# Today's binaries over theirs.
user right && library right --plugin -- right.o -lcounter
counts "1 2 3 4" ./run left +right right +late late counter
program today -lleft -lright
counts "1 2 3" ./today left right counter
