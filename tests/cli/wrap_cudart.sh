#!/bin/bash
# Participants share one cudart and find it from the build tree. Others keep theirs.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
for file in libcounter.so libleft.so run; do
  [[ $(dynamic NEEDED $file) == *libcudart.so* ]] || fail "$file has no shared cudart"
  [[ $(nm $file) != *" "[Tt]" cudaMalloc"* ]] || fail "$file has a static cudart"
done
folder=$(dynamic RUNPATH run)
[[ -e ${folder##*:}/libcudart.so ]] || fail "the run path $folder does not lead to cudart"

rdclink wrap g++ host.o -o by_path -L. -lleft "$CUDA_LIB/libcudart_static.a" "-Wl,-rpath,$PWD"
registers "image: count counter_kernel left_kernel" ./by_path left

program static -rdynamic counter.o
[[ $(dynamic NEEDED static) != *cudart* ]] || fail "a static program got the shared cudart"
computes 1 ./static counter
program whole -static counter.o 2>/dev/null
works ./whole

# CMake pads the run path, and cuts its own part out when it installs.
rdclink wrap g++ host.o -o padded -L. -lleft "-Wl,-rpath,$PWD::::"
[[ $(dynamic RUNPATH padded) == /*":$PWD:"* ]] || fail "cudart's folder is behind the padding"
LD_RUN_PATH=$PWD rdclink wrap g++ host.o -o inherited -L. -lleft
[[ $(dynamic RUNPATH inherited) == "$PWD:"/* ]] || fail "LD_RUN_PATH was lost"
rdclink wrap --no-rpath g++ host.o -o bare -L. -lleft
same "" "$(dynamic RUNPATH bare)"

# A library that only device code uses stays, under --as-needed too.
library left -Wl,--as-needed left.o -lcounter -lm
same "libcounter.so" "$(dynamic NEEDED libleft.so | grep -o 'libcounter.so\|libm.so')"

# So it does behind a library with no device code.
gcc -fPIC -c -xc /dev/null -o nothing.o
library middle -Wl,--as-needed nothing.o -lleft
absent libmiddle.rdc.a
program run -Wl,--as-needed -lmiddle
registers "image: count counter_kernel left_kernel" ./run left
