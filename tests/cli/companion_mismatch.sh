#!/bin/bash
# A companion that is stale, damaged, newer or missing is never used: the library has the code.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
rdclink link --no-cache -o expected.o libleft.so
cp libcounter.rdc.a good.a
same_image() {
  works rdclink link --no-cache -o image.o libleft.so
  cmp expected.o image.o
}

counter -DSTEP=10
mkdir other
rdclink pack --library other/libcounter.so -o other/object.o counter.o
cp other/libcounter.rdc.a .
same_image
says "libcounter.rdc.a is not used: it comes from another build"

head -c 500 good.a >libcounter.rdc.a
same_image
says "libcounter.rdc.a is not used: truncated"

sed 's/rdclink companion 1/rdclink companion 7/' good.a >libcounter.rdc.a
same_image
says "format version 7"

rm libcounter.rdc.a libleft.rdc.a
strip libcounter.so libleft.so
same_image
silent
