#!/bin/bash
# A function's address crosses links where the function does not depend on its own.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
shape='struct shape { __device__ virtual int sides() = 0; };'
unit shapes <<EOF
$shape
__device__ int asked;
struct square : shape { __device__ int sides() override { return 4 + 100 * ++asked; } };
__device__ shape *stored;
__device__ int seven() { return 7 + 100 * ++asked; }
__device__ int (*function)();
RUN(store, (stored = new square, function = seven, stored->sides()))
EOF
unit asker <<<"$shape extern __device__ shape *stored; extern __device__ int (*function)(); RUN(ask, stored->sides()) RUN(call, function())"
library shapes shapes.o && library asker --plugin -- asker.o -lshapes
computes "104 204 307 404" ./host +shapes store +asker ask call store

# What ties a function to its link: a constant, shared memory, and the table of a switch.
declare -A bodies=(
  [constant]='__constant__ int hidden[2] = {3, 42}; __device__ int tied(int x) { return hidden[x]; }'
  [private]='static __constant__ int hidden[2] = {3, 42}; __device__ int tied(int x) { return hidden[x]; }'
  [shared]='__device__ int tied(int x) { volatile __shared__ int slots[2]; slots[x] = 42; return slots[1]; }'
  [switch]='__device__ int sum; __device__ __noinline__ int add(int x) { return sum + x; }
    __device__ int tied(int x) { switch (x) { case 0: return add(1) + 3; case 1: return add(7) * add(6); case 2: return sum++;
      case 3: return add(add(3)); case 4: return 77 - add(4); case 5: return add(5) ^ 5; case 6: return add(9) << 2;
      case 7: return add(11) / 3; case 8: return add(12) % 7; } return 0; }')
pointer='__device__ int (*function)(int)'
unit caller <<<"extern $pointer; RUN(caller, function(1))"
unit frame <<<"$pointer; __device__ int own(int) { return 5; } RUN(reset, (function = own, 0)) RUN(frame, function(1))"
library frame frame.o
for kind in "${!bodies[@]}"; do
  # Late code calls the old.
  unit behind <<<"${bodies[$kind]} $pointer = tied; RUN(behind, function(1))"
  library behind behind.o && library caller --plugin -- caller.o -lbehind
  summary=$(spy ./host +behind behind +caller caller)
  [[ $kind != constant ]] || same "image: behind_kernel function hidden" "$summary"
  says "the kernels of libcaller.so will fail" "calls through pointers" "only in its own link"
  fails rdclink check host libbehind.so libcaller.so && says "only in its own link"
  computes "42 error" ./host +behind behind +caller caller

  # Old code calls the late.
  unit hook <<<"${bodies[$kind]} extern $pointer; RUN(hook, (function = tied, 0))"
  library hook --plugin -- hook.o -lframe
  spy ./host +frame reset +hook hook >/dev/null
  says "the kernels of libhook.so will fail" "only in its own link"
  computes "0 5 error 5" ./host +frame reset frame +hook hook frame
done

# The cure that the message names.
unit behind -Xptxas --disable-optimizer-constants <<<"${bodies[switch]} $pointer = tied; RUN(behind, function(1))"
library behind behind.o && library caller --plugin -- caller.o -lbehind
works rdclink check host libbehind.so libcaller.so && silent
computes "42 42" ./host +behind behind +caller caller

# With no variable in common, the address goes through the host. Only one link makes that right.
unit runner <<'EOF'
__global__ void run_kernel(int *out, int (*function)(int)) { *out = function ? function(1) : 0; }
extern "C" API int run_with(void *function) {
  int *slot = nullptr, value = -1;
  cudaMalloc(&slot, sizeof value);
  run_kernel<<<1, 1>>>(slot, (int (*)(int))function);
  return cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost) ? -1 : value;
}
extern "C" API int runner() { return run_with(nullptr); }
EOF
unit giver <<<"${bodies[constant]} $pointer = tied; extern \"C\" int run_with(void *);
  extern \"C\" API int giver() { void *address; cudaMemcpyFromSymbol(&address, function, sizeof address); return run_with(address); }"
library runner runner.o && library giver giver.o -lrunner
spy ./host +runner runner +giver >/dev/null
says "the kernels of librunner.so compute wrong values if they call libgiver.so through a pointer" hidden
fails rdclink check host librunner.so libgiver.so
works rdclink check host libgiver.so && silent
spy ./host +giver runner giver >/dev/null
silent
computes "0 42" ./host +giver runner giver
