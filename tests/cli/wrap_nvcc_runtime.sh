#!/bin/bash
# Behind nvcc, nested launches and LTO get the device runtime, whichever cudart the link has.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

nvcc=(rdclink wrap "$NVCC" -arch=sm_90)
host_object
cat >nested.cu <<'EOF'
#include "case.h"
__global__ void child(int *out) { *out = 5; }
__global__ void parent(int *out) { child<<<1, 1>>>(out); }
extern "C" API int nested() { return result_of(parent); }
EOF
cu nested <nested.cu
works "${nvcc[@]}" -shared nested.o -o libnested.so && silent
works "${nvcc[@]}" host.o -o run -L. -Xlinker --no-as-needed -lnested -Xlinker "-rpath,$PWD" && silent
works rdclink check run
computes 5 ./run nested
for cudart in static shared "none -lcudart"; do
  read -ra words <<<"$cudart"
  works "${nvcc[@]}" host.o nested.o -Xcompiler -rdynamic -o run -cudart "${words[@]}" -Xlinker "-rpath,$CUDA_LIB"
  computes 5 ./run nested
done

counter -dlto && user left next_count -dlto
works "${nvcc[@]}" -dlto -shared counter.o -o libcounter.so
works rdclink wrap -v "$NVCC" -arch=sm_90 -dlto host.o left.o -Xcompiler -rdynamic -o run -L. -lcounter -Xlinker "-rpath,$PWD"
says "-dlto -nvvmpath"
works rdclink check run
computes "1 2" ./run left counter

# Both at once: from an object, an archive and a source.
cu nested -dlto <nested.cu && ar rcs libarchived.a nested.o
for input in nested.o "-Xlinker -u,nested -larchived" nested.cu; do
  read -ra words <<<"$input"
  flags=(-dlto "-Xcompiler=-fPIC,-rdynamic" -I"$TESTS/cases" -L. -Xlinker "-rpath,$PWD")
  works "${nvcc[@]}" "${flags[@]}" -shared "${words[@]}" -o libnested.so && silent
  works "${nvcc[@]}" "${flags[@]}" host.o -Xlinker --no-as-needed -lnested -o over && silent
  works "${nvcc[@]}" "${flags[@]}" host.o "${words[@]}" -o run && silent
  for file in libnested.so run; do
    [[ $(image_symbols $file) == *"parent(int*)"* ]] || fail "$file lacks the kernel of $input"
  done
  for program in over run; do
    works rdclink check $program
    computes 5 ./$program nested
  done
done
