#!/bin/bash
# check finds each fault of a finished program, with its cure.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
works rdclink check run && silent
works rdclink check --arch sm_90 --arch=120 run && silent
fails rdclink check --arch sm_80 run
says "no code for sm_80: counter.cu in" "hint: build"

plain_program plain -lleft
fails rdclink check plain
says "no device link covers left.cu" "hint: link the program with rdclink"

rdclink link -o image.o libleft.so
g++ image.o host.o -o dropped -Wl,--as-needed -L. -lleft "${SHARED_CUDART[@]}"
fails rdclink check dropped
says "needs libleft.so, which will not be loaded" "run path"

plain_program mixed image.o -lleft "${STATIC_CUDART[@]}"
fails rdclink check mixed
says "mixed cudart: mixed has a static cudart" "hint: link both"

user right
for side in left right; do library plugin_$side --plugin -- $side.o -lcounter; done
plain_program host
works rdclink check host libplugin_left.so && silent
works rdclink check host libplugin_left.so libplugin_right.so && silent

counter -DSTEP=10
library counter counter.o
fails rdclink check run
says "the image of run is out of date" libcounter.so "hint: relink run"

rm libcounter.so
fails rdclink check run
says "needs libcounter.so, which will not be loaded"
fails rdclink check host.o
says "host.o is not a program"
