#!/bin/bash
# Sharing follows from the device symbols and from the loader's scopes, not from names of files.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
# Siblings with an inline variable, and with one archive.
for side in left right; do
  unit $side <<<"template <int> __device__ int total; RUN($side, ++total<0>)"
  library $side $side.o
done
plain_program plain -lleft -lright
registers "driver: left_kernel right_kernel total<0>" ./plain left
registers "driver: left_kernel right_kernel total<0>" ./host ^left ^right left
registers "image: left_kernel total<0>; image: right_kernel total<0>" ./host +left +right left right
computes "1 2 3" ./plain left right left
SPY_COUNTS=_Z5totalILi0EE counts "1 2 3" ./host ^left left ^right right left
computes "1 1 2" ./host +left +right left right left

# The loader gives an inline variable one host address, even under RTLD_LOCAL.
for side in left right; do
  unit $side "${VISIBLE[@]}" <<<"inline __device__ int total; RUN($side, ++total)"
  library $side $side.o
done
registers "driver: left_kernel right_kernel total" ./host +left +right left
computes "1 2 3" ./host +left +right left right left

counter && user left && user right
ar rcs libcounter.a counter.o
for side in left right; do library $side $side.o libcounter.a; done
plain_program plain -lleft -lright
registers "driver: count counter_kernel left_kernel right_kernel" ./plain left
counts "1 2 3" ./plain left right left
counts "1 2 3" ./host ^left left ^right right left
counts "1 1 2" ./host +left +right left right left
rm libcounter.a

# Underlinked, in either order.
library counter counter.o && library left left.o
plain_program plain -lleft -lcounter
for run in ./plain "./host ^counter +left" "./host +left ^counter"; do
  read -ra command <<<"$run"
  registers "driver: count counter_kernel left_kernel" "${command[@]}" left
  silent
  counts "1 2" "${command[@]}" left counter
done
registers "" ./host +counter +left left
says "the kernels of libleft.so will fail" "device symbol next_count()"
fails rdclink check host libcounter.so libleft.so
says "device symbol next_count()"
works rdclink check host --global libcounter.so libleft.so && silent
works rdclink check host libleft.so --global libcounter.so && silent

# One library under two names.
ln -s libcounter.so libalias.so
rdclink wrap g++ -shared counter.o -o libcounter.so "${STATIC_CUDART[@]}"
library left left.o -lcounter && library right right.o -lalias
registers "driver: count counter_kernel left_kernel right_kernel" ./host +left +right left
counts "1 2 3" ./host +left +right left right left

# Two libraries of one name, found by their paths and by their folders.
for value in 42 7; do
  mkdir $value && pure $value && user ask$value answer
  rdclink wrap g++ -shared pure.o -o $value/libutil.so "${STATIC_CUDART[@]}"
  library ask$value ask$value.o "$PWD/$value/libutil.so"
done
computes "42 7" ./host +ask42 +ask7 ask42 ask7
library ask7 ask7.o -L7 -lutil "-Wl,-rpath,$PWD/7"
registers "driver: ask42_kernel; driver: ask7_kernel" ./host +ask42 +ask7 ask42 ask7
computes "42 7" ./host +ask42 +ask7 ask42 ask7

# A link tells them apart too.
mkdir other && rdclink wrap g++ -shared counter.o -o other/libutil.so "${STATIC_CUDART[@]}"
works rdclink link -o link.o other/libutil.so libask7.so && silent

# --as-needed drops a dependency after a device link of its own.
library counter counter.o
for side in left right; do
  rdclink link -o link.o $side.o libcounter.so
  g++ -shared $side.o link.o -Wl,--as-needed -L. -lcounter -o lib$side.so "-Wl,-rpath,$PWD" "${SHARED_CUDART[@]}"
done
[[ $(dynamic NEEDED libleft.so) != *counter* ]] || fail "the linker kept it"
registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left +right right
counts "1 2 3" ./host +left left +right right left
