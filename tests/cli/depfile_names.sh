#!/bin/bash
# A name that a depfile cannot express fails no link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# Above the whole build, it costs nothing.
mkdir -p type=Release/build && cd type=Release
counter && user left && host_object
library counter counter.o && library left left.o -lcounter
top=$PWD && cd build
works rdclink link -o "$PWD/image.o" --depfile image.d "$top/libleft.so" && silent
printf 'include image.d\nimage.o:\n\tfalse\n' >Makefile
make -q image.o
touch -d '1 hour' ../libcounter.so
fails make -q image.o

cd "$top/.." && cp "$top"/{host,left}.o .
works rdclink link -o image.o --depfile image.d left.o "$top/libcounter.so"
says "warning: image.d cannot hold the name $top/libcounter.so"
same "image.o: left.o" "$(tr -d '\\\n' <image.d | tr -s ' ')"
works rdclink link -o "$top/image.o" --depfile image.d left.o "$top/libcounter.so"
says "cannot hold the name $top/image.o"
[[ ! -s image.d ]] || fail "a rule without a target"
works rdclink wrap --depfile run.d g++ "$top/host.o" -o run
says "cannot hold the name $top/host.o"

# The linker's own depfile keeps what the linker wrote.
works program run left.o "$top/libcounter.so" -Wl,--dependency-file=run.d && silent
grep -qF "$top/libcounter.so" run.d
