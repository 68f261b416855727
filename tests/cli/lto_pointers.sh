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
linked() { works rdclink wrap "${lto[@]}" g++ host.o -rdynamic -o run -L. "-Wl,-rpath,$PWD" -Wl,--no-as-needed "$@" "${STATIC_CUDART[@]}"; }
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
  linked caller.o -lmaker
  never_says "not in parts"
  [[ $(image_symbols run) == *"make(void**)"* ]] || fail "the maker of the object stayed out"
  computes 4 ./run caller
done

# A library that calls its own gets nvcc's link, and its users still learn that it has pointers.
for code in "$twin" "$alone"; do
  shapes "$code"
  works library both "${lto[@]}" -- maker.o caller.o
  says "not in parts: ask calls through a pointer"
  computes 4 ./host +both caller
  unit user "$code" <<'EOF'
struct shape { virtual __device__ int sides() { return 4; } };
__global__ void use(shape **slot) { *(int *)slot = (*slot)->sides(); }
void launch(shape **slot) { use<<<1, 1>>>(slot); }
EOF
  linked user.o -lboth
  [[ $(image_symbols run) == *"make(void**)"* ]] || fail "a library with both kinds stayed out"
  # The same if it is the program that has both.
  works library user "${lto[@]}" -- user.o
  linked maker.o caller.o -luser
  [[ $(image_symbols run) == *"use(shape**)"* ]] || fail "a caller stayed out"
done
