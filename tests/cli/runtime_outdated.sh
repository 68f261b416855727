#!/bin/bash
# Binaries of release 1.0.0 work by themselves. Where they would share with newer ones, the values
# are right or the user is told to link again.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 && -e $CUDA_LIB/libcudart.so.13 ]] || { skip "the samples are for x86_64 and CUDA 13" && exit 77; }
export LD_LIBRARY_PATH=$CUDA_LIB:$PWD
sample() { for file in "${@:2}"; do cp "$TESTS/samples/version$1/$file" .; done; }
counter && pure && user right && user lone answer
plain_program host
all="count counter_kernel left_kernel"
library counter counter.o && library right right.o -lcounter && mv libright.so linked_today.so
cp "$TESTS"/samples/version1/* .

# Beside today's, with nothing in common.
library lone lone.o pure.o
for order in "+lone +left" "+left +lone"; do
  read -ra steps <<<"$order"
  registers "driver: $all; image: lone_kernel" ./host "${steps[@]}" lone left
  silent
  computes "42 1 2" ./host "${steps[@]}" lone left counter
done
works program today -rdynamic lone.o pure.o -Wl,--no-as-needed -lleft && silent
counts "1 2" ./today left counter
silent

# Today's link cannot have their variables. The samples hide the host side, so none can be bound.
fails program today right.o -lcounter
says "next_count() of libcounter.so: it was linked by rdclink 1.0.0" "hint: link it again"
fails library right --plugin -- right.o -lcounter
says "hint: link it again"
fails rdclink group -o libg.rdcgroup.so libplugin.so
says "libplugin.so was linked by rdclink 1.0.0: link it again"

# A newer library that meets an old one only at run time.
cp linked_today.so libright.so
for order in "+right" "+counter +right"; do
  read -ra steps <<<"$order"
  counts "error 1" ./host "${steps[@]}" right counter
  says "the kernels of libright.so will fail" "libcounter.so cannot lend" "link libcounter.so again"
done
fails rdclink check host libright.so
says "the kernels of libright.so will fail" "libcounter.so again"

# Old binaries over today's library must not count in a copy.
library counter counter.o
for run in ./run "./host +left" "./host +counter +left"; do
  read -ra command <<<"$run"
  counts "1 error 2" "${command[@]}" counter left counter
  says "the kernels of libleft.so will fail" "Rebuild it"
done
counts "1 error 2" ./host +counter counter +plugin plugin counter
fails rdclink check run
says "libleft.so will fail" "link that again"

# Release 1.1.0 shared with them. Once today's code has a say, that ends.
sample 2 libcounter.so
counts "1 2 error 3" ./host +right right counter +left left right
says "the kernels of libleft.so will fail"
counts "1 2 error 3" ./host +counter +right right counter +left left right
# A link that the two have made already is left alone.
sample 1 libcounter.so && sample 2 libleft.so
counts "1 2 error 3" ./host +left +right left counter right left
