#!/bin/bash
# -l finds the file that the driver and the linker find.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && pure && host_object
mkdir right wrong
library counter counter.o && mv libcounter.* right
library counter pure.o && mv libcounter.* wrong
finds() {
  works rdclink wrap "$@" host.o left.o -o run -lcounter && never_says rdclink:
  same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols run)"
}
for driver in g++ clang++; do
  have $driver || continue
  # The driver's folders come before those that it only passes on.
  finds $driver -Wl,-Lwrong -Lright
  finds env LIBRARY_PATH=right $driver -Xlinker -Lwrong
done
finds g++ -Bright
LIBRARY_PATH=wrong finds g++ -B right
finds "$NVCC" -arch=sm_90 -Xcompiler -Bright
finds "$NVCC" -arch=sm_90 -Xlinker -Lwrong -Lright

# A compiler with folders of its own, as conda's has.
forwarder tools/g++ "$(command -v g++)" "set -- \"\$@\" -L$PWD/right -Wl,-rpath,$PWD/right"
finds tools/g++
finds "$NVCC" -arch=sm_90 -ccbin tools/g++
works rdclink link -ccbin tools/g++ -o image.o left.o -lcounter && silent
rdclink wrap g++ -shared left.o -o libleft.so -Lright -lcounter
works rdclink wrap tools/g++ host.o libleft.so -o run && silent

# The linker's own folders, and those of scripts.
mkdir linker
ld --verbose | sed -n '/^=====/,/^=====/{//!p}' | sed "0,/SEARCH_DIR/s||SEARCH_DIR(\"$PWD/right\"); &|" >own.ld
forwarder linker/ld "$(command -v ld)" "[[ \$1 != --verbose ]] || exec cat $PWD/own.ld; set -- -dT $PWD/own.ld \"\$@\""
finds g++ -no-pie -Blinker
finds g++ -no-pie -T own.ld
echo 'SEARCH_DIR(right)' >folders.ld
finds g++ folders.ld

# An archive for another machine is passed over.
mkdir foreign
gcc -c -xc - -o other.o <<<'int other;'
printf '\x15' | dd of=other.o bs=1 seek=18 conv=notrunc status=none
ar rcs foreign/libcounter.a other.o
finds g++ -Lforeign -Lright

# nvcc adds the folders of its profile, for its device link too.
toolkit_view view
rm view/bin/nvcc view/bin/nvcc.profile && cp "$CUDA_ROOT/bin/nvcc" view/bin
{ cat "$CUDA_ROOT/bin/nvcc.profile" && printf '\nLIBRARIES += "-L%s/right"\n' "$PWD"; } >view/bin/nvcc.profile
finds view/bin/nvcc -arch=sm_90
works rdclink wrap view/bin/nvcc -arch=sm_90 -dlink left.o -lcounter -o image.o && silent
