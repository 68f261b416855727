#!/bin/bash
# A library that nvcc has device-linked is left alone, copied, taken over or refused.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && pure && user left && user one answer
nvcc_library() {
  "$NVCC" -dlink -arch=sm_90 -Xcompiler=-fPIC "$1.o" -o "$1_link.o"
  plain_library "$1" "$1.o" "$1_link.o" "${@:2}"
}
nvcc_library counter "${SHARED_CUDART[@]}"
program alone -rdynamic one.o pure.o -Wl,--no-as-needed -lcounter
same "answer() one_kernel(int*)" "$(image_symbols alone)"
computes "42 1" ./alone one counter

nvcc_library pure "${STATIC_CUDART[@]}"
program copying -rdynamic one.o -lpure
registers "image: one_kernel" ./copying one
silent
computes 42 ./copying one
works rdclink check copying && silent
pure 43
nvcc_library pure "${STATIC_CUDART[@]}"
fails rdclink check copying
says "out of date" libpure.so
works ./copying
says libpure.so relink

program taking -rdynamic left.o -lcounter
registers "image: count counter_kernel left_kernel" ./taking left
silent
computes "1 2 3" ./taking left counter left
works rdclink check taking && silent

# Through a library that was built with rdclink.
works library left left.o -lcounter
says "works only in programs that are linked with rdclink" "the variable count"
program deep -lleft
registers "image: count counter_kernel left_kernel" ./deep left
computes "1 2 3" ./deep left counter left

fails library plugin --plugin -- left.o -lcounter
says "next_count() of libcounter.so" "does not export" "hidden-visibility=false"
nvcc_library counter "${STATIC_CUDART[@]}"
fails program refused left.o -lcounter
says "next_count() of libcounter.so: it has a static cudart" "used by left.cu"
nvcc_library counter -Wl,-Bsymbolic "${SHARED_CUDART[@]}"
fails program refused left.o -lcounter
says "registration symbols are hidden"
absent refused
