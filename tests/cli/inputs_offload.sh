#!/bin/bash
# Each layout of clang's new offload format is linked, or refused by name. OpenMP's is left alone.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 ]] || { skip "the samples are for x86_64" && exit 77; }
cp "$TESTS"/samples/offload_* .
user left && user one answer && pure && host_object
gcc -c -fPIC -xc - -o libomp.o <<<'void __tgt_target_kernel(void) {}'
ld -r offload_openmp.o libomp.o offload_cuda.o -o joined.o

for object in offload_cuda19.o offload_cuda20.o offload_cuda.o offload_cuda23.o joined.o; do
  works library counter $object && silent
  plain_program plain -lcounter
  registers "image: count counter_kernel" ./plain counter
  works rdclink check libcounter.so && silent
done
works rdclink inspect offload_cuda23.o && says "module counter.cu in offload_cuda23.o: sm_80, sm_90"

# Entries of two layouts in one binary, which nothing but rdclink's object keeps alive.
for linker in bfd gold lld mold; do
  have ld.$linker || continue
  works program run -rdynamic offload_cuda20.o offload_user19.o -fuse-ld=$linker -Wl,--gc-sections "${SHARED_CUDART[@]}" && silent
  counts "1 2" ./run counter nineteen
done
# Two sources in one object, which has its device link too.
ld -r offload_cuda.o offload_user19.o -o two.o
works rdclink link -o image.o two.o && silent
ld -r two.o image.o -o linked.o
works program run -rdynamic linked.o "${SHARED_CUDART[@]}" && silent
counts "1 2" ./run counter nineteen
works program run -rdynamic two.o image.o "${SHARED_CUDART[@]}" && silent
counts "1 2" ./run counter nineteen
works rdclink wrap "$NVCC" -arch=sm_90 -cudart shared -Xlinker -E,-rpath="$CUDA_LIB" host.o offload_cuda.o left.o -o run -ldl && silent
counts "1 2" ./run counter left

# Archives. A program gets no host code of a member that only its device code needs, as with clang.
gcc -c -fPIC -xc - -o caller.o <<<'int counter(void); int call(void) { return counter(); }'
ar rcs liboffload.a offload_cuda.o
ar rcsT libthin.a offload_cuda.o
for archive in offload thin; do
  works program run -rdynamic caller.o left.o -l$archive "${SHARED_CUDART[@]}" && silent
  counts "1 2" ./run call left
done
works program run -rdynamic left.o -loffload "${SHARED_CUDART[@]}" && silent
registers "image: left_kernel" ./run left
# One member in a library and in its user is linked once.
library counter caller.o -loffload && library user caller.o left.o -loffload -lcounter
works program run -luser && silent
counts "1 2" ./run call left
works rdclink check run && silent

# Bitcode, which the host compiler's -flto makes.
refused() { fails "${@:2}" && says "error: $1: its device code is in LLVM bitcode, which only clang can link" -flto; }
refused offload_cuda.bc program lost offload_cuda.bc
refused offload_cuda.bc rdclink link -o image.o offload_cuda.bc
ar rcS libbitcode.a offload_cuda.bc
refused "libbitcode.a(offload_cuda.bc)" program lost -Wl,--whole-archive -lbitcode -Wl,--no-whole-archive
absent lost
works rdclink wrap --dry-run g++ host.o -o run -L. -lbitcode
says "warning: libbitcode.a(offload_cuda.bc): its device code is in LLVM bitcode" "may lose it"
# A compiler that does not tell what it would run keeps the option that OpenMP's code needs.
forwarder mute/clang++ true 'echo "$*"'
works rdclink wrap mute/clang++ --offload-link -shared offload_cuda.o offload_openmp.o -o libmute.so
says "offload_cuda.o: clang links its device code" "--offload-link -shared"

# Damage: poke OFFSET BYTES writes bad.o, with those at that place in its first container.
poke() {
  cp offload_cuda23.o bad.o
  local start
  start=$(LC_ALL=C grep -obUaP '\x10\xff\x10\xad' bad.o | head -n 1 | cut -d: -f1)
  printf '%b' "$2" | dd of=bad.o bs=1 seek=$((start + $1)) conv=notrunc status=none
}
poke 4 '\x03' && fails library bad bad.o && says "bad.o: its device code has version 3 of clang's offload format"
for offset in 0 12 20 28 60 68; do
  poke $offset '\x7f' && fails library bad bad.o && says "bad.o: damaged device code"
done
poke 44 '\x7f' && fails library bad bad.o && says "bad.o: damaged device code (a cubin has no architecture)"
objcopy -w -L '.offloading.entry.*' offload_cuda.o bad.o
fails library bad bad.o && says "bad.o: its kernels and variables cannot be registered"

works library openmp offload_openmp.o && silent
works library mixed offload_openmp.o one.o pure.o && silent
works rdclink link -o image.o offload_openmp.o one.o pure.o && silent
works rdclink check libopenmp.so && silent

# What a link without rdclink makes of them: alone, beside other device code, and as a dependency.
cu whole -rdc=false <<<'__global__ void whole() {}'
for linker in bfd lld; do
  have ld.$linker || continue
  for object in offload_cuda.o offload_cuda19.o; do
    for other in host.o whole.o; do
      plain_library lost $object $other -fuse-ld=$linker "${SHARED_CUDART[@]}"
      fails rdclink check liblost.so
      says "liblost.so has objects in clang's new offload format" "counter_kernel(int*)"
    done
  done
done
plain_program run -llost
fails rdclink check run && says "liblost.so has objects"
# A device link that was given only some of them.
rdclink link -o image.o offload_cuda.o
plain_program run image.o offload_cuda.o offload_user19.o "${SHARED_CUDART[@]}"
fails rdclink check run && says "nothing registers nineteen_kernel(int*)"
