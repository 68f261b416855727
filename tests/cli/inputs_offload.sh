#!/bin/bash
# CUDA code in clang's new offload format is never lost in silence, and OpenMP's is left alone.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(uname -m) == x86_64 ]] || { skip "the samples are for x86_64" && exit 77; }
cp "$TESTS"/samples/offload_* .
user one answer && pure && host_object
gcc -c -xc - -o caller.o <<<'int counter(void); int call(void) { return counter(); }'
ar rcs liboffload.a offload_cuda.o
ld -r offload_openmp.o offload_cuda.o -o joined.o
refused() { fails "${@:2}" && says "error: $1: clang's new offload format is not supported" --no-offload-new-driver; }

for object in offload_cuda.o offload_cuda19.o offload_cuda.bc joined.o; do
  refused $object program run $object
  refused $object rdclink link -o image.o $object
done
refused offload_cuda.o library new offload_cuda.o
refused offload_cuda.o rdclink wrap "$NVCC" host.o offload_cuda.o -o run
refused "liboffload.a(offload_cuda.o)" program run caller.o -loffload
absent run libnew.so
works program run -loffload && silent
works program run one.o pure.o -loffload && silent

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
plain_library lost offload_cuda.o "${SHARED_CUDART[@]}"
plain_program run -llost
fails rdclink check run
says "liblost.so has objects"

clang=${CUDA_CLANG:-clang++}
link=("$clang" --offload-link "--cuda-path=$CUDA_ROOT" host.o offload_cuda.o -rdynamic -o run "${SHARED_CUDART[@]}" -ldl)
"${link[@]}" 2>/dev/null || { skip "set CUDA_CLANG to a clang++ that supports this toolkit" && exit; }
works rdclink wrap "${link[@]}" && never_says rdclink:
works rdclink check run && silent
computes 1 ./run counter
works rdclink wrap "${link[@]}" one.o pure.o
says "offload_cuda.o: clang links its device code"
works rdclink check run && silent
computes "1 42" ./run counter one
refused offload_cuda.o rdclink wrap "$clang" "${link[@]:3}"
