#!/bin/bash
# Past each limit comes a quick refusal, in little memory. Cycles and loops end.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter
capped=(timeout 20 prlimit --as=$((600 << 20)))
# AddressSanitizer reserves terabytes of addresses.
[[ $(nm "$BUILD/rdclink") != *__asan_init* ]] || capped=(timeout 60)
refused() {
  fails "${capped[@]}" rdclink link -o image.o "${@:2}"
  says "$1"
}
python3 - <<'EOF'
import struct

def fatbin(body):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body

def entry(flags=0, plain=0):
    return struct.pack("<HHIQIIIIQQQQ", 2, 0, 64, 8, 8, 0, 0, 90, 0, flags, 0, plain) + bytes(8)

open("bomb.fatbin", "wb").write(fatbin(entry(0x8000, 1 << 40)))
open("lie.fatbin", "wb").write(fatbin(entry(0x8000, 1 << 30)))
open("crowded.fatbin", "wb").write(fatbin(entry() * 1025))
open("many", "wb").write(fatbin(b"") * 100001)
EOF
refused "bomb.fatbin: device code that decompresses to 1048576 MiB; the limit is 1024 MiB" bomb.fatbin
refused "error: lie.fatbin: " lie.fatbin
refused "over 1024 entries" crowded.fatbin
gcc -c -xc /dev/null -o many.o
objcopy --add-section __nv_relfatbin=many many.o
refused "many.o: over 100000 modules" many.o

echo @self.rsp >self.rsp
refused "response files nest deeper than 32" @self.rsp
for i in {0..29}; do echo "@$((i + 1)).rsp @$((i + 1)).rsp" >"$i.rsp"; done
echo counter.o >30.rsp
refused "over 4000000 words" @0.rsp
for i in {0..40}; do echo "INPUT($((i + 1)).so)" >"$i.so"; done
refused "linker scripts nest deeper than 32" 0.so
printf '!<thin>\n%-16s%-32s%-10s`\n' self.a/ 0 8 >self.a
refused "archives nest deeper than 32" self.a
ln -s loop.o loop.o
refused "loop.o: Too many levels of symbolic links" loop.o

echo "GROUP(again.so counter.o)" >again.so
works "${capped[@]}" rdclink link -o image.o again.so
user left
library counter counter.o
library left left.o -lcounter
library counter counter.o -lleft
works "${capped[@]}" rdclink link -o image.o libleft.so
program run -lleft
works "${capped[@]}" rdclink check run
registers "image: count counter_kernel left_kernel" ./run left

# An image over 2 GiB, from a fatbinary that writes a sparse one.
fake_toolkit
rm toolkit/bin/fatbinary
cat >toolkit/bin/fatbinary <<'EOF'
#!/usr/bin/env python3
import struct
size = 2100 << 20
with open("sm_90.fatbin", "wb") as file:
    file.write(struct.pack("<IHHQHHIQIIIIQQQQ", 0xBA55ED50, 1, 16, 64 + size, 2, 0, 64, size, 0, 0, 0, 90, 0, 0, 0, 0))
    file.truncate(80 + size)
EOF
chmod +x toolkit/bin/fatbinary
fails rdclink link --no-cache -o huge.o counter.o
says "the image has 2100 MiB, over the limit of 2000 MiB" "fewer architectures"
absent huge.o
