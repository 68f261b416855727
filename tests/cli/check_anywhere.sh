#!/bin/bash
# check passes what works: with no driver here, with libraries that Python loads, with final libraries.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
stub() { gcc -shared -fPIC -xc /dev/null "-Wl,-soname,$1" -o "stubs/$1"; }
mkdir stubs && stub libcuda.so.1 && stub libnvidia-ml.so.1 && stub libtorch.so
library counter counter.o -Wl,--no-as-needed stubs/libcuda.so.1 stubs/libnvidia-ml.so.1
program run left.o -lcounter -Wl,-rpath-link,stubs
works rdclink check run && silent

# Whoever opens a library may have loaded its dependencies. Nobody does that for a program.
library extension --plugin -- left.o -lcounter -Wl,--no-as-needed stubs/libtorch.so
works rdclink check libextension.so && says "warning: libextension.so needs libtorch.so"
works rdclink check run libextension.so
program needy stubs/libtorch.so
fails rdclink check needy && says "needs libtorch.so, which will not be loaded"
mv libcounter.so stubs
fails rdclink check libextension.so && says libcounter.so

# Each library has a final one beside it: an empty source, and a device link of all below.
mkdir finals && cp ./*.o finals && cd finals
# final NAME DEPENDENCY...
final() {
  cu "empty_$1" </dev/null
  plain_library "$1" "$1.o" "${@:2}" "${SHARED_CUDART[@]}"
  nvcc -dlink -arch=sm_90 -Xcompiler -fPIC "empty_$1.o" "$1.o" ${2:+counter.o} -o "$1.dlink.o"
  plain_library "$1_final" "empty_$1.o" "$1.dlink.o" "-l$1" "${SHARED_CUDART[@]}"
}
final counter && final left -lcounter && final right -lcounter
gcc -shared -xc /dev/null -o libunrelated.so
plain_program one -lleft_final
works rdclink check . && silent
plain_program both -lleft_final -lcounter_final
works rdclink check both && silent
for name in one both; do computes "1 2" ./$name left counter; done
# Here the second final library waits for ever for the module that the first has taken.
plain_program broken -lleft_final -lright_final
fails rdclink check . && says "the kernels of" "libright_final.so will fail"
