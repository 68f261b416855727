#!/bin/bash
# Plugins in clang's new offload format are opened after their library has run.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/clang.sh
. "$TESTS/fixtures/clang.sh"
# shellcheck source=tests/fixtures/callbacks.sh
. "$TESTS/fixtures/callbacks.sh"

plain_program host
by_clang counter && by_clang user left && user right
library counter counter.o
library left --plugin -- left.o -lcounter && library right --plugin -- right.o -lcounter
registers "image: count counter_kernel; late: left_kernel over count" ./host +counter counter +left left
counts "1 2 3 4 5" ./host +counter counter +left left +right right left counter && silent
counts "1 2 3" ./host +right right +left left right && silent
works rdclink check --arch sm_90 host libcounter.so libleft.so libright.so && silent
# Alone in its link, a library is unloaded and starts afresh.
counts "1 2 1" ./host +counter counter counter -counter +counter counter

# A constant in use is mirrored, which needs no PTX.
by_clang unit core <<'EOF'
__constant__ int factor;
__device__ int scaled() { return factor; }
RUN(core, scaled())
extern "C" API int put() { static int value; return -cudaMemcpyToSymbol(factor, &++value, sizeof value); }
EOF
by_clang user late scaled
library core core.o
for kind in plugin no-image; do
  library $kind --$kind -- late.o -lcore
  SPY_READS=factor counts "0 1 1 0 2 2" ./host +core put core +$kind late put late core && silent
  same 2 "$(spied refresh)"
done

# Callbacks: clang's kernel calls the methods and functions of both compilers, and nvcc's those of clang.
by_clang solver && library solver solver.o && program run -lsolver
by_clang model constant constant && by_clang model shared shared && by_clang plain frame frame && model heavy heavy
for name in constant shared frame heavy; do library $name --plugin -- $name.o -lsolver; done
works rdclink check run libconstant.so libshared.so libframe.so libheavy.so && silent
SPY_COUNTS=steps spy env RDCLINK_DEBUG=1 ./run solver +constant constant +shared shared >/dev/null
says "libconstant.so brings a successor, which takes over 1 kernels"
same "2 5" "$(spied link) $(spied overwrite)"
steps=(solver +constant constant +shared shared +frame frame +heavy heavy retune solver retune_constant constant count_steps)
computes "7 42 42 42 42 0 12 0 43 7" ./run "${steps[@]}"
computes "42 42 7" ./run +constant +shared constant shared solver
solver && library solver solver.o && program by_nvcc -lsolver
for name in constant shared frame heavy; do library $name --plugin -- $name.o -lsolver; done
computes "7 42 42 42 42 0 12 0 43 7" ./by_nvcc "${steps[@]}"
