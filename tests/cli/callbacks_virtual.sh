#!/bin/bash
# A library's kernel calls the virtual methods of plugins, whenever they are opened.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/callbacks.sh
. "$TESTS/fixtures/callbacks.sh"

kinds=(constant shared cases heavy frame)
solver && library solver solver.o
plain_program host && program run -lsolver
for kind in "${kinds[@]}"; do model "$kind" "$kind"; done
static_build static solver.o "${kinds[@]/%/.o}"
each=()
for kind in "${kinds[@]}"; do each+=("+$kind" "$kind"); done
for role in --no-image --plugin; do
  for kind in "${kinds[@]}"; do library "$kind" $role -- "$kind.o" -lsolver; done
  steps=(solver "${each[@]}" solver retune solver retune_constant "${kinds[@]}" count_steps)
  values="7 42 42 42 42 42 7 0 12 0 43 42 42 42 42 13"
  as_static "$values" +solver "${steps[@]}"
  computes "$values" ./run "${steps[@]}"
  ! has_gpu || silent
  computes "$values" env CUDA_MODULE_LOADING=EAGER ./run "${steps[@]}"
  computes "7 42 42 42 42 42" ./run solver "${kinds[@]/#/+}" "${kinds[@]}"
  works rdclink check run libconstant.so libshared.so libcases.so && silent

  # Before the first launch there is one link, even under a program with an image.
  for start in "./host +solver" ./run; do
    # shellcheck disable=SC2086
    summary=$(spy $start +constant +cases constant)
    [[ $summary == driver:*step*construct*construct*construct* && $summary != *";"* ]] || fail "$summary"
    # shellcheck disable=SC2086
    computes "42 42 7" $start +constant +cases constant cases solver
  done
done

# Each successor unloads the one before, and overwrites every vtable.
SPY_COUNTS=steps spy env RDCLINK_DEBUG=1 ./run solver +constant constant +shared shared >/dev/null
says "libconstant.so brings a successor, which takes over 1 kernels"
same "2 5" "$(spied link) $(spied overwrite)"
same 1 "$(sed '/^launch .*step/h; /^overwrite/!{/^unregister/!d}' .spy/log | uniq | tail -n +2 | head -n 2 | grep -c ^unregister)"

# The other direction, and from one plugin to another.
unit asker <<EOF
$(grep -v '^#pragma once' "$TESTS/fixtures/model.h")
extern "C" Model *cases_object() __attribute__((weak));
static __device__ Model *asked;
__global__ void ask(int *out) { *out = asked->value(1); }
static int ask_for(Model *model) { return cudaMemcpyToSymbol(asked, &model, sizeof model) ? -1 : result_of(ask); }
extern "C" API int asks_solver() { return ask_for(solver_model()); }
extern "C" API int asks_plugin() { return ask_for(cases_object()); }
EOF
library asker --plugin -- asker.o -lsolver
computes "7 7 0 12 12" ./run solver +asker asks_solver retune asks_solver solver
computes "7 42 42 7 42" ./run solver ^cases cases +asker asks_plugin asks_solver cases

# A takeover waits for the old kernels, and may happen during a capture.
computes "7 0 42 7" ./run solver start_slowly +constant constant finish_slowly
computes "7 0 7 42 7" ./run solver +constant capture replay constant replay
# So may that of a second successor, which unloads the first.
computes "7 42 0 7 42" ./run solver +constant constant +shared capture replay shared
SPY_COUNTS=steps spy ./run solver +constant constant +shared capture >/dev/null

# What was set for the kernel holds for its heir.
computes "0 7 42 42" ./run take_much_room solver +heavy heavy +frame frame

# A plugin that knows no library, with the cudart that it asked for, in a program that has the kernel.
unit factory <<EOF
$(grep -v '^#pragma once' "$TESTS/fixtures/model.h")
__constant__ int table[2] = {5, 42};
struct Made : Model { __device__ int value(int x) override { return table[x]; } };
extern "C" API Model *create() { return make<Made>(); }
EOF
library factory --plugin -- factory.o
cat >loader.c <<'EOF'
#include <dlfcn.h>
int solve(void *, void *);
int from_factory(void) { return solve(((void *(*)(void))dlsym(dlopen("./libfactory.so", RTLD_NOW), "create"))(), 0); }
EOF
gcc -c loader.c
program app -rdynamic solver.o loader.o "${SHARED_CUDART[@]}"
computes "7 42 7" ./app solver from_factory solver
works rdclink check app libfactory.so && silent
