#!/bin/bash
# Host LTO works for plain host code. Where it hides a module, the link says so.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
gcc -c -fPIC -flto -D_GNU_SOURCE "$TESTS/fixtures/host.c"
library counter counter.o -flto
library left left.o -lcounter -flto
works program run -lleft -flto && silent
registers "image: count counter_kernel left_kernel" ./run left
computes "1 2" ./run left counter

hidden="its device code cannot be read, since the host compiler's -flto hides it"
for compiler in g++ clang++; do
  have $compiler || continue
  counter -ccbin $compiler -Xcompiler=-flto
  fails rdclink link -o image.o counter.o
  says "error: counter.o: $hidden" -fno-lto
  fails library slim counter.o
  says "error: counter.o: $hidden"
  absent image.o libslim.so
done

# The host linker may never need this member.
counter -ccbin g++ -Xcompiler=-flto && pure
gcc-ar rcs libslim.a counter.o
works library pure pure.o libslim.a
says "warning: libslim.a(counter.o): $hidden"
