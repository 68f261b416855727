#!/bin/bash
# In front of nvcc, wrap takes the place of its device link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && host_object
mkdir "temporary files"
nvcc=(env "TMPDIR=$PWD/temporary files" rdclink wrap "$NVCC" -arch=sm_90)
"${nvcc[@]}" -shared counter.o -o libcounter.so
[[ -e libcounter.rdc.a ]] || fail "no companion"
"${nvcc[@]}" host.o left.o -Xcompiler -rdynamic -o run -L. -lcounter -cudart static -Xlinker "--as-needed,-rpath,$PWD"
registers "image: count counter_kernel left_kernel" ./run left
computes "1 2" ./run left counter

# Compiling and linking in one command.
"${nvcc[@]}" -rdc=true -DNAME=left -DCALLED=next_count -I"$TESTS/cases" "$TESTS/fixtures/user.cu" host.o \
  -Xcompiler -rdynamic -o whole -L. -lcounter -Xlinker "-rpath,$PWD"
registers "image: count counter_kernel left_kernel" ./whole left

"${nvcc[@]}" -dlink left.o -L. -lcounter -o image.o
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols image.o)"
