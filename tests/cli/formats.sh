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

works rdclink inspect libleft.so libg.rdcgroup.so && says user.cu counter_kernel
rdclink link --depfile image.d -o image.o libleft.so
grep -q libcounter.rdc.a image.d

# Their code can be copied, and their companions are archives like any other.
user right
rdclink link -o image.o right.o libcounter.rdc.a
same "count counter_kernel(int*) next_count() right_kernel(int*)" "$(image_symbols image.o)"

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
cp run raised
raise_version raised image
fails rdclink check raised
says "raised: its image has format version 9" "upgrade rdclink"
raise_version libcounter.so table
fails rdclink link -o image.o libleft.so
says "libcounter.so: its table has format version 9" "upgrade rdclink"
works ./run
says "newer rdclink" libcounter.so
