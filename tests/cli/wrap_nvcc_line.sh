#!/bin/bash
# wrap sees the sources, libraries and options of an nvcc line, however they are given.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && host_object
library counter counter.o
nvcc=(rdclink wrap "$NVCC" -arch=sm_90 -o run -Xcompiler -rdynamic -Xlinker "-rpath,$PWD")
links() {
  rm -f run
  works "$@" && never_says warning
  same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols run)"
}

# -dlto implies RDC, and -x makes a CUDA source of any file.
flags=(-DNAME=left -DCALLED=next_count -I"$TESTS/cases" -L. -lcounter)
links "${nvcc[@]}" -dlto "$TESTS/fixtures/user.cu" host.o "${flags[@]}"
computes "1 2" ./run left counter
{ cat "$TESTS/fixtures/user.cu" && echo 'int main() { return left() != 1; }'; } >main.cpp
links "${nvcc[@]}" -rdc=true -x cu main.cpp "${flags[@]}"
computes "" ./run
echo 'extern "C" int counter(); int main() { return counter() != 1; }' >plain.cpp
works "${nvcc[@]}" -x cu plain.cpp -L. -lcounter
[[ $(dynamic NEEDED run) == *libcudart.so* ]] || fail "the program passed through"

links "${nvcc[@]}" host.o left.o -Xcompiler -L. -lcounter
echo "-L. -lcounter" >libraries.rsp
links "${nvcc[@]}" host.o left.o -Xlinker @libraries.rsp
NVCC_PREPEND_FLAGS=-L. NVCC_APPEND_FLAGS=-lcounter links "${nvcc[@]}" host.o left.o
NVCC_APPEND_FLAGS="-Xnvlink -w" works rdclink wrap -v "${nvcc[@]:2}" host.o left.o -L. -lcounter
says " -w "

forwarder nvcc-13 "$NVCC"
links rdclink wrap ./nvcc-13 "${nvcc[@]:3}" host.o left.o -L. -lcounter
