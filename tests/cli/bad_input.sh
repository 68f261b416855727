#!/bin/bash
# Bad input names the file and the cause, exits with 1, and leaves the old output alone.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
library counter counter.o
ar rcs libwhole.a counter.o
echo old >image.o
refused() {
  fails rdclink link -o image.o "${@:2}"
  says "$1"
  same old "$(cat image.o)"
}
refused "missing.o: No such file" missing.o
refused "missing.rsp: No such file" @missing.rsp
head -c 900 counter.o >cut.o
refused "cut.o: truncated ELF file" cut.o
head -c 900 libwhole.a >cut.a
refused "cut.a: truncated archive" cut.a
head -c 9000 libcounter.so >libcut.so
refused "libcut.so: truncated ELF file" libcut.so
echo hello >notes.txt
refused "notes.txt: not an object" notes.txt
: >empty.o
refused "empty.o: empty file" empty.o
mkdir folder && mkfifo pipe
refused "folder: not a regular file" folder
refused "pipe: not a regular file" pipe
refused "it is a program" /bin/sh
{ head -c 18 counter.o && printf '\x15\x00' && tail -c +21 counter.o; } >power.o
refused "power.o: it is for a processor that CUDA does not run on" power.o
python3 -c 'import sys; sys.stdout.buffer.write(open("counter.o", "rb").read().replace(b"\x50\xed\x55\xba", b"oops"))' >spoilt.o
refused "spoilt.o: its device code is not a fatbin" spoilt.o
refused "cannot find /no/nvcc" --nvcc /no/nvcc counter.o

# All in one run.
refused missing.o missing.o cut.o notes.txt
says cut.o notes.txt

fails env PATH=/nonexistent CUDA_HOME=/nonexistent CUDACXX= "$BUILD/rdclink" link -o image.o counter.o
says "no CUDA toolkit" --nvcc

cu fixed -Xcompiler=-fno-PIC <"$TESTS/fixtures/counter.cu"
ar rcs libfixed.a fixed.o
fails library bad left.o -Wl,--whole-archive libfixed.a -Wl,--no-whole-archive
says "libfixed.a(fixed.o) was compiled without -fPIC" POSITION_INDEPENDENT_CODE
fails rdclink pack --library libbad.so -o bad.o fixed.o
fails library bad left.o missing.o
says "missing.o: No such file"
absent libbad.so libbad.rdc.a bad.o

fake_toolkit 'echo "the licence server is away" >&2; exit 3'
refused "nvlink exited with status 3" counter.o
says "the licence server is away"
same "" "$(find . -name '.rdclink-*')"
