#!/bin/bash
# Two definitions, or two modules with one id, are reported with both origins.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left missing
cu rival <<'EOF'
__device__ int rival;
__device__ int count;
__device__ int answer();
__device__ int next_count() { return answer(); }
EOF
pure && library counter counter.o pure.o
fails rdclink link -o image.o rival.o left.o libcounter.so
says "duplicate device symbol: next_count()" "duplicate device symbol: count" "rival.cu in rival.o" \
  "counter.cu in libcounter.so" "undefined device symbol: missing()"
never_says merge_elf sm_90.a

# One source with two values of a macro.
for step in 1 2; do
  "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC -I"$TESTS/cases" -DSTEP=$step "$TESTS/fixtures/counter.cu"
  library step$step counter.o
done
user right
fails program run right.o -lstep1 -lstep2
says "two different modules have one id" "counter.cu in libstep1.so" "counter.cu in libstep2.so"
library step1 counter.o

# The same stateful object in two libraries, which is not a static library's.
fails program run right.o -lstep1 -lstep2
says "each have their own device variables under one module id"

# The same stateless one is fine.
pure && user one answer
library first pure.o
library second pure.o one.o
program run -lfirst -lsecond
computes 42 ./run one

# Two builds of one static library.
for step in 1 2; do
  "$NVCC" -dc -arch=sm_90 -Xcompiler=-fPIC -I"$TESTS/cases" -DSTEP=$step "$TESTS/fixtures/counter.cu"
  ar rcs libbuild$step.a counter.o
  library step$step right.o libbuild$step.a
done
user third
fails program run third.o -lstep1 -lstep2
says "two builds of one static library: drop one"
