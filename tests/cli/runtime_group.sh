#!/bin/bash
# A group gives plugins one image, whichever are opened and in whatever order.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
library counter counter.o
for side in left right; do library $side --plugin --group libg.rdcgroup.so -- $side.o -lcounter; done
rdclink group -o libg.rdcgroup.so libleft.so libright.so
plain_program host
all="count counter_kernel left_kernel right_kernel"

registers "image: $all" ./host +left left +right right
silent
registers "image: count counter_kernel right_kernel" ./host +right right
counts "1 2 3" ./host +left left +right right left
counts "1 2 3" ./host +right right -right +left left +right right
counts "1 2" env CUDA_MODULE_LOADING=EAGER ./host +right right +left left
counts "1 2" env CUDA_FORCE_PTX_JIT=1 ./host +right right +left left

# A member that is out of date: bound late after the image is in use, linked by the driver before.
cp libright.so right.old
user right next_count -lineinfo
library right --plugin --group libg.rdcgroup.so -- right.o -lcounter
registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left left +right right
says libright.so "relink libg.rdcgroup.so"
counts "1 2 3" ./host +left left +right right left
registers "driver: count counter_kernel right_kernel" ./host +right right
says "relink libg.rdcgroup.so"
counts 1 ./host +right right
cp right.old libright.so

# With the host program.
rm libright.rdc.a
rdclink wrap --group libg.rdcgroup.so g++ host.o -o run -L. -lcounter "-Wl,-rpath,$PWD"
rdclink group -o libg.rdcgroup.so run libleft.so libright.so
registers "image: $all" ./run counter +left left +right right
silent
counts "1 2 3" ./run counter +left left +right right
works rdclink check run libleft.so libright.so && silent

fails rdclink group -o other.so libleft.so
says "libleft.so was not linked as a member of other.so"
absent other.so

rm libg.rdcgroup.so
registers "driver: count counter_kernel left_kernel" ./host +left left
says "cannot open libg.rdcgroup.so"
