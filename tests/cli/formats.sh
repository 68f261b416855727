#!/bin/bash
# Binaries of format version 1 stay usable, and a newer version gets a clear message.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 && -e $CUDA_LIB/libcudart.so.13 ]] || { skip "the samples are for x86_64 and CUDA 13" && exit 77; }
cp "$TESTS"/samples/version1/* .
export LD_LIBRARY_PATH=$CUDA_LIB:$PWD
all="count counter_kernel left_kernel"
works rdclink check run && silent
registers "image: $all" ./run left
computes 1 ./run left

# Today's program over the old libraries, with their companions.
works program today -lleft && silent
rdclink link --depfile image.d -o image.o libleft.so
grep -q libcounter.rdc.a image.d
registers "image: $all" ./today left
computes 1 ./today left

# The old program and the old group, with today's library among the old ones.
user right
library right right.o -lcounter
plain_program host
registers "driver: $all right_kernel" ./host +left +right left
registers "image: count counter_kernel plugin_kernel" ./host +plugin plugin
computes "1 2" ./host +left +right left right

# raise_version FILE table|image
raise_version() {
  python3 - "$@" <<'EOF'
import re, struct, sys
data = bytearray(open(sys.argv[1], "rb").read())
note = re.search(b"\x08\0\0\0\x08\0\0\0\x01\0\0\0rdclink\0", data).end()
table = note + struct.unpack_from("<q", data, note)[0]
at = table + (struct.unpack_from("<I", data, table + 20)[0] if sys.argv[2] == "image" else 0)
data[at] = 9
open(sys.argv[1], "wb").write(data)
EOF
}
raise_version run image
fails rdclink check run
says "run: its image has format version 9" "upgrade rdclink"
raise_version libcounter.so table
fails rdclink link -o image.o libleft.so
says "libcounter.so: its table has format version 9" "upgrade rdclink"
works ./today
says "newer rdclink" libcounter.so
