#!/bin/bash
# On a GPU that the image has no code for, the driver compiles the modules' PTX.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter -arch=sm_80 && user left next_count -arch=sm_80
library counter counter.o
library left left.o -lcounter
program run -lleft
same sm_80 "$(image_archs run)"
works rdclink check --arch sm_90 run && silent
computes "1 2" ./run left counter

program static -rdynamic left.o counter.o
computes "1 2" ./static left counter

# PTX alone is compiled at the link, when a real architecture is asked for.
counter -arch=compute_80 && user left next_count -arch=compute_80
rdclink link -arch=sm_90 -o image.o left.o counter.o
same sm_90 "$(image_archs image.o)"
plain_program compiled -rdynamic image.o left.o counter.o "${STATIC_CUDART[@]}"
computes "1 2" ./compiled left counter
