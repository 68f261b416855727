#!/bin/bash
# Binaries of release 1.1.0 work among today's, in every order, and the newest code plans.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 && -e $CUDA_LIB/libcudart.so.13 ]] || { skip "the samples are for x86_64 and CUDA 13" && exit 77; }
export LD_LIBRARY_PATH=$CUDA_LIB:$PWD
counter && user right
plain_program host
all="count counter_kernel left_kernel"

cp "$TESTS"/samples/version2/* .
works rdclink check run && silent
registers "image: $all" ./run left
counts "1 2" ./run left counter

# Today's library over theirs, opened before and after.
library right right.o -lcounter
for order in "+left +right" "+right +left" "+counter +right +left"; do
  read -ra steps <<<"$order"
  registers "driver: $all right_kernel" ./host "${steps[@]}" left
  silent
  counts "1 2 3" ./host "${steps[@]}" left right counter
done
counts "1 2 3" ./host +counter counter +right right +left left
RDCLINK_DEBUG=1 counts "1 2" ./host +counter counter +right right
says "libright.so has the newest registration code"

# Today's programs: one over their libraries, and one with no planner that opens them.
program today -lleft
registers "image: $all" ./today left
pure && user lone answer
rdclink wrap g++ host.o lone.o pure.o -o alone -rdynamic "${SHARED_CUDART[@]}"
registers "driver: $all; image: lone_kernel" ./alone lone +left left
silent

# Their program, library, plugin and group over today's library.
library counter counter.o
RDCLINK_STALE=quiet counts "1 2" ./run left counter
for order in "+left +right" "+right +left"; do
  read -ra steps <<<"$order"
  registers "driver: $all right_kernel" ./host "${steps[@]}" left
  counts "1 2 3" ./host "${steps[@]}" left right counter
done
counts "1 2 3" ./host +left left +right right counter
counts "1 2" ./host +counter counter +left left
RDCLINK_STALE=quiet counts "1 2" ./host +plugin plugin counter
RDCLINK_STALE=quiet counts "1 2 3" ./host +right +plugin plugin right counter

# A dependency starts first, but a user with a higher rank plans.
user left && library counter counter.o && library left left.o -lcounter
works env RDCLINK_DEBUG=1 ./host +left
says "libcounter.so has the newest registration code"
python3 - libleft.so <<'EOF'
import re, subprocess, sys
symbols, segments = (subprocess.check_output(["readelf", o, sys.argv[1]], text=True) for o in ("-sW", "-lW"))
address = int(re.search(r"(\w+) +\d+ OBJECT .* rdclink_own_state", symbols)[1], 16)
offset, start = (int(x, 16) for x in re.findall(r"LOAD +(\w+) (\w+)", segments)[-1])
with open(sys.argv[1], "r+b") as file:
    file.seek(address - start + offset + 68)
    file.write(b"\x09")
EOF
RDCLINK_DEBUG=1 registers "driver: $all" ./host +left left
says "libleft.so has the newest registration code"
never_says "libcounter.so has the newest"
