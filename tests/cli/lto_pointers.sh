#!/bin/bash
# In nvlink's own link with LTO, a function pointer works only inside that image, which does not show
# that it has any. So an image whose pointers are meant for other binaries is linked in parts.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
plain_program host
twin='-gencode=arch=compute_90,code=[lto_90,compute_90]'
alone='-gencode=arch=compute_90,code=lto_90'
lto=(--time -dlto -arch=sm_90)
shapes() {
  local shape='struct shape { virtual __device__ int sides() { return 4; } };'
  unit maker "$1" <<EOF
$shape
__global__ void make(void **slot) { *slot = new shape; }
extern "C" API void make_shape(void **slot) { make<<<1, 1>>>(slot); }
EOF
  unit caller "$1" <<EOF
$shape
__global__ void ask(shape **slot) { *(int *)slot = (*slot)->sides(); }
extern "C" void make_shape(void **);
extern "C" API int caller() {
  shape **slot = nullptr;
  int sides = -1;
  cudaMalloc(&slot, sizeof *slot);
  make_shape((void **)slot);
  ask<<<1, 1>>>(slot);
  cudaMemcpy(&sides, slot, sizeof sides, cudaMemcpyDeviceToHost);
  return sides;
}
EOF
}

for code in "$twin" "$alone"; do
  shapes "$code"
  works library maker "${lto[@]}" -- maker.o
  says "in 1 part"
  works library caller "${lto[@]}" -- caller.o -lmaker
  never_says "not in parts"
  computes 4 ./host +caller caller
  host_object && rdclink wrap "${lto[@]}" g++ host.o caller.o -rdynamic -o run -L. -lmaker "-Wl,-rpath,$PWD" "${STATIC_CUDART[@]}" 2>out
  says "not in parts: ask calls through a pointer"
  [[ $(image_symbols run) == *"make(void**)"* ]] || fail "the maker of the object stayed out"
  computes 4 ./run caller
done

# A library that calls its own gets nvcc's link, unless only its image can tell others of them.
works library both "${lto[@]}" -- maker.o caller.o
says "in 2 parts"
shapes "$twin"
works library both "${lto[@]}" -- maker.o caller.o
says "not in parts: ask calls through a pointer"
computes 4 ./host +both caller
