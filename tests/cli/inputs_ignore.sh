#!/bin/bash
# --ignore leaves a library's device code alone, under any of its names.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && pure && user theirs answer && user one answer
rdclink wrap --no-image g++ -shared -o libtheirs.so.2.1 -Wl,-soname,libtheirs.so.2 theirs.o pure.o "${SHARED_CUDART[@]}"
ln -s libtheirs.so.2.1 libtheirs.so.2 && ln -s libtheirs.so.2 libtheirs.so
link() { rdclink wrap "$@" g++ host.o -rdynamic -o run counter.o -L. "-Wl,-rpath,$PWD" -Wl,--no-as-needed -ltheirs "${SHARED_CUDART[@]}"; }
host_object
link --ignore their
[[ $(image_symbols run) == *theirs_kernel* ]] || fail "a part of the name was enough"
for name in theirs libtheirs.so libtheirs.so.2 ./libtheirs.so.2.1; do
  works link --ignore "$name" && silent
  same "count counter_kernel(int*)" "$(image_symbols run)"
done
computes "1 42" ./run counter theirs
fails rdclink link --ignore theirs -o link.o one.o libtheirs.so
says "undefined device symbol: answer()" "libtheirs.so is left alone, by --ignore"

ar rcs libpure.a pure.o
rdclink link --ignore pure -o link.o counter.o libpure.a
same "count counter_kernel(int*)" "$(image_symbols link.o)"
