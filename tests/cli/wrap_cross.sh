#!/bin/bash
# A cross link for aarch64 gets registration code and a table for that machine.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

needs aarch64-linux-gnu-g++
[[ $(uname -m) != aarch64 ]] || { skip "this is aarch64" && exit 77; }
cross=aarch64-linux-gnu-g++
flags=("-ccbin=$cross" "-I$CUDA_ROOT/include")
counter "${flags[@]}" && user left next_count "${flags[@]}"
# A stand-in for that machine's cudart, since only the link is tested.
mkdir target
{ aarch64-linux-gnu-nm -u counter.o left.o | grep -o '\w*cuda\w*' | grep -v LinkedBinary &&
  printf '%s\n' __cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary __cudaRegisterHostVar \
    cudaGetSymbolAddress cudaRuntimeGetVersion cudaPeekAtLastError; } |
  sort -u | sed 's/.*/void &(void) {}/' >cudart.c
aarch64-linux-gnu-gcc -shared -fPIC cudart.c -o target/libcudart.so -Wl,-soname,libcudart.so

rdclink wrap $cross -shared counter.o -o libcounter.so -Ltarget -lcudart -Wl,-z,defs
rdclink wrap $cross -shared left.o -o libleft.so -L. -lcounter -Ltarget -lcudart_static -Wl,-z,defs "-Wl,-rpath,$PWD"
works rdclink wrap -v $cross -x c -D_GNU_SOURCE "$TESTS/fixtures/host.c" -o run -L. -lleft "-Wl,-rpath,$PWD"
says -cpu-arch=AARCH64
works readelf -h run
says AArch64
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols run)"
works rdclink check run && silent

rdclink link -o image.o counter.o
works aarch64-linux-gnu-readelf -n image.o
says "BTI, PAC"

if have qemu-aarch64; then
  works env RDCLINK_DEBUG=1 qemu-aarch64 -L /usr/aarch64-linux-gnu ./run
  says "libcounter.so joins the image of the program"
fi

pure
fails rdclink link -o image.o left.o pure.o
says "pure.o: it is for x86_64, and left.o is for aarch64"
