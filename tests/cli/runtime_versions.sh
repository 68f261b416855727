#!/bin/bash
# Binaries of each format version work in one process, in every order, and the newest code plans.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 && -e $CUDA_LIB/libcudart.so.13 ]] || { skip "the samples are for x86_64 and CUDA 13" && exit 77; }
export LD_LIBRARY_PATH=$CUDA_LIB:$PWD
counter && user right
plain_program host
all="count counter_kernel left_kernel"

for version in 1 2; do
  cp "$TESTS"/samples/version$version/* .
  works rdclink check run && silent
  registers "image: $all" ./run left
  computes "1 2" ./run left counter

  # Today's library over theirs, opened before and after.
  library right right.o -lcounter
  for order in "+left +right" "+right +left" "+counter +right +left"; do
    read -ra steps <<<"$order"
    registers "driver: $all right_kernel" ./host "${steps[@]}" left
    silent
    computes "1 2 3" ./host "${steps[@]}" left right counter
  done

  # Their program, library, plugin and group over today's library.
  library counter counter.o
  RDCLINK_STALE=quiet computes "1 2" ./run left counter
  for order in "+left +right" "+right +left"; do
    read -ra steps <<<"$order"
    registers "driver: $all right_kernel" ./host "${steps[@]}" left
    computes "1 2 3" ./host "${steps[@]}" left right counter
  done
  computes "1 2 3" ./host +left left +right right counter
  RDCLINK_STALE=quiet computes "1 2" ./host +plugin plugin counter
  RDCLINK_STALE=quiet computes "1 2 3" ./host +right +plugin plugin right counter
done

# Today's group over a member of version 1, and a program whose old library starts the GPU early.
cp "$TESTS"/samples/version1/* .
library right --plugin --group libg.rdcgroup.so -- right.o -lcounter
rdclink group -o libg.rdcgroup.so libplugin.so libright.so
for order in "plugin right" "right plugin"; do
  read -r first second <<<"$order"
  registers "image: count counter_kernel plugin_kernel right_kernel" ./host "+$first" "$first" "+$second" "$second"
  silent
  computes "1 2" ./host "+$first" "$first" "+$second" "$second"
done
echo 'int counter(void); __attribute__((constructor)) static void early(void) { counter(); }' >early.c
plain_library early -fPIC -xc early.c -xnone -lcounter
program today -rdynamic right.o -Wl,--no-as-needed -learly -lcounter
registers "image: count counter_kernel right_kernel" ./today right
silent
computes 2 ./today right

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
