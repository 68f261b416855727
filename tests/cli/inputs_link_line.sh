#!/bin/bash
# Libraries are found as the host linker finds them, and lines may be of any length.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
mkdir "lib dir" && cd "lib dir"
library counter ../counter.o
mv libcounter.so libcounter.so.1
ar rcs libcounter.a ../counter.o
cd ..
rdclink link -o shared.o left.o "lib dir/libcounter.so.1"
rdclink link -o static.o left.o "lib dir/libcounter.a"
gives() {
  works rdclink link -o image.o "${@:2}" && silent
  cmp "$1" image.o
}
printf '/* GNU ld script */\nGROUP ( AS_NEEDED ( libcounter.so.1 ) -lm )\n' >"lib dir/libcounter.so"
gives shared.o left.o "-Llib dir" -lcounter
gives shared.o left.o -l:libcounter.so.1 -L "lib dir"
gives static.o left.o "-Llib dir" -Wl,-Bstatic -lcounter -Wl,-Bdynamic -lm
gives static.o left.o "-Llib dir" -Xlinker -Bstatic -lcounter

printf '\xef\xbb\xbf"lib dir/libcounter.so.1"\r\n' >inner.rsp
printf "'left.o'\r\n@inner.rsp\r\n" >outer.rsp
gives shared.o @outer.rsp
gives shared.o --options-file outer.rsp

works rdclink link -o image.o left.o "lib dir/libcounter.a" -lnowhere
says "cannot find -lnowhere"

# More than a command line holds.
host_object
gcc -c -xc /dev/null -o nothing.o
ar rcs "$(printf 'n%.0s' {1..200}).a" nothing.o
for _ in {1..15000}; do echo n*.a; done >many.rsp
rdclink link -o shared.o left.o nothing.o "lib dir/libcounter.so.1"
gives shared.o left.o @many.rsp "lib dir/libcounter.so.1"
rdclink wrap g++ host.o left.o -Wl,@many.rsp "lib dir/libcounter.a" -o run "${STATIC_CUDART[@]}"
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols run)"
