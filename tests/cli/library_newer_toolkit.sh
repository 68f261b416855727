#!/bin/bash
# A driver runs images of any toolkit of its major release, but cannot link the objects of a newer one.
# So a library of such objects gets an image unasked, if that repeats little code.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

if [[ $(nvcc --version) == *"release "??.0,* ]]; then
  counter && user left
  library counter counter.o && library left left.o -lcounter
  ! has_image libleft.so || fail "any driver can link these"
fi

[[ -x ${NEWER_CUDA:-}/bin/nvcc ]] || { skip "no NEWER_CUDA" && exit 77; }
NVCC=$NEWER_CUDA/bin/nvcc
export RDCLINK_NVCC=$NVCC
counter && user left && pure && plain_program host
library counter counter.o && library pure pure.o
works library left left.o -lcounter -lpure && silent
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols libleft.so)"
registers "image: count counter_kernel left_kernel" ./host +left left
counts "1 2" ./host +left left counter
library left --no-image -- left.o -lcounter
! has_image libleft.so || fail "--no-image had no effect"

# Nobody asked for it, so nothing is said of it.
unit hooked <<<'__device__ int next_count(), hook(); RUN(hooked, next_count() + hook())'
works library hooked --no-image -- hooked.o -lcounter && mv out without
works library hooked hooked.o -lcounter && cmp out without
! has_image libhooked.so || fail "an image with an undefined symbol"
user older next_count -arch=sm_80
works library older older.o -lcounter && silent
CUDA_ROOT=$NEWER_CUDA fake_toolkit 'kill -SEGV $$'
works library left left.o -lcounter && silent
! has_image libleft.so || fail "an image with no nvlink"
export RDCLINK_NVCC=$NVCC

# In a chain, only the first few repeat what is below them.
table=$(python3 -c 'import random; random.seed(1); print(*(random.getrandbits(31) for _ in range(5000)), sep=",")')
below=counter images=""
for i in {1..9}; do
  called=step$((i - 1))
  ((i > 1)) || called=next_count
  unit "step$i" -gencode=arch=compute_90,code=sm_90 <<<"__device__ int table${i}[] = {$table}, $called();
__device__ int step$i() { return table${i}[$called()]; }
RUN(run$i, step$i())"
  library "step$i" "step$i.o" "-l$below"
  below=step$i
  if has_image "libstep$i.so"; then images+=y; else images+=n; fi
done
[[ $images =~ ^yyy+n+$ ]] || fail "images in the chain: $images"
