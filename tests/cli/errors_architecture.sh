#!/bin/bash
# A missing architecture is a warning with a table, and an error if a symbol is lost with it. Compatible code is accepted.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter "-gencode=arch=compute_120,code=sm_120" && user left
library counter counter.o
library left left.o -lcounter
fails rdclink link -arch=sm_90 -o image.o libleft.so
says "not every module has code for sm_90" "undefined device symbol: next_count()" "used by left.cu in libleft.so" \
  "which has no code for sm_90 (it has sm_120)"
grep -q 'libcounter.so *has sm_120  <- lacks it$' out
grep -q 'libleft.so *has sm_90, compute_90$' out
absent image.o

# With none asked for, it takes what all can serve, and says so.
works rdclink link -o image.o libleft.so
says "sm_90 is left out of the image"
same sm_120 "$(image_archs image.o)"

counter "-gencode=arch=compute_80,code=sm_80" && user left next_count -arch=compute_75
works rdclink link -arch=sm_86 -o image.o counter.o left.o && silent
same sm_86 "$(image_archs image.o)"

user left next_count "-gencode=arch=compute_90,code=sm_90"
fails rdclink link -o image.o counter.o left.o
says "not every module has code for" "undefined device symbol: next_count()"

# One row for each file, whatever its path holds.
mkdir "lib (1)" && cp left.o "lib (1)"
for name in second third; do user $name next_count "-gencode=arch=compute_90,code=sm_90"; done
ar rc "lib (1)/libmore.a" second.o third.o
works rdclink link -arch=sm_80 -o image.o counter.o "lib (1)"/*
same "1 1" "$(grep -c 'lib (1)/left.o .*lacks it$' out) $(grep -c 'lib (1)/libmore.a.*lacks it$' out)"

# What only an archive has besides is nothing that its user asked for.
counter -gencode=arch=compute_{80\,code=sm_80,120\,code=sm_120} && user left next_count "-gencode=arch=compute_80,code=sm_80"
ar rc libwide.a counter.o
works rdclink link -o image.o left.o libwide.a && silent
same sm_80 "$(image_archs image.o)"
