#!/bin/bash
# Where no successor can take over, the plugin's launches fail with the cause, and the library goes on.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/callbacks.sh
. "$TESTS/fixtures/callbacks.sh"

build_with() {
  library solver "$@" -- solver.o
  for name in tuned heavy; do library $name --plugin -- $name.o -lsolver; done
}
model tuned constant && model heavy heavy && solver && build_with
plain_program host

# A graph keeps the plugin out for as long as it lives, and a handle for good.
computes "0 7 error 7 7 0 42 0 7 42" ./host +solver capture replay +tuned tuned replay solver destroy_graph tuned capture replay tuned
! has_gpu || says "the kernels of libtuned.so will fail" "step(Model*" "a graph still has the old kernel" "hint: destroy that graph"
computes "7 42 0 error 7 0 42" ./host +solver solver +tuned tuned capture +heavy heavy replay destroy_graph heavy
computes "0 error 7" ./host +solver take_handle +tuned tuned solver
SPY_COUNTS=steps spy ./host +solver take_handle +tuned tuned >/dev/null
says "the kernels of libtuned.so will fail" "step(Model*" "a handle still has the old kernel"

# The static build fails too, when it is linked.
solver -DBOUNDED && library solver solver.o
unit greedy <<EOF
$(grep -v '^#pragma once' "$TESTS/fixtures/model.h")
struct Greedy : Model {
  __device__ int value(int x) override {
    unsigned live[96], sum = 0;
    for (int i = 0; i < 96; i++) live[i] = x + i;
    for (int round = 0; round < x; round++)
#pragma unroll
      for (int i = 0; i < 96; i++) live[i] = live[i] * 5 + live[(i + 37) % 96];
    for (int i = 0; i < 96; i++) sum ^= live[i];
    return sum;
  }
};
extern "C" API int greedy() { Model *own = make<Greedy>(); return own ? solve(own, nullptr) : -1; }
EOF
library greedy greedy.o -lsolver 2>/dev/null
fails rdclink check host libsolver.so libgreedy.so && says Greedy step
computes "7 error 7" ./host +solver solver +greedy greedy solver
! has_gpu || says "the kernels of libgreedy.so will fail" Greedy

# A plugin that has not run shares the fate of the newest successor, and says so.
computes "7 error error 7" ./host +solver solver +tuned +greedy greedy tuned solver
! has_gpu || says "the kernels of libgreedy.so will fail" "the kernels of libtuned.so will fail"

# A static cudart takes the program's launches past the stand-ins.
solver && program app -rdynamic solver.o
library tuned tuned.o
fails rdclink check app libtuned.so && says "the kernels of libtuned.so will fail" "static cudart"
computes "7 error 7" ./app solver +tuned tuned solver

# In nvlink's own device LTO, a vtable can be overwritten, but a plain pointer is no address.
whole_toolkit
LTO='-gencode=arch=compute_90,code=[sm_90,lto_90]'
solver "$LTO" && build_with -dlto
works rdclink check host libsolver.so libtuned.so && silent
computes "7 42 0 12" ./host +solver solver +tuned tuned retune solver
plain own heavy "$LTO" && library solver -dlto -- solver.o own.o && library tuned --plugin -- tuned.o -lsolver
fails rdclink check host libsolver.so libtuned.so && says "device LTO" "--lto-parts"
computes "42 error 42" ./host +solver own +tuned tuned own
library solver -dlto --lto-parts 1000 -- solver.o own.o && library tuned --plugin -- tuned.o -lsolver
works rdclink check host libsolver.so libtuned.so && silent
computes "42 42 42" ./host +solver own +tuned tuned own
