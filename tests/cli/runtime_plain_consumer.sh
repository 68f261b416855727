#!/bin/bash
# A library works in a program that plain g++ linked, and from Python, through a load-time link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
library counter counter.o
library left left.o -lcounter
library right right.o -lcounter
plain_program run -lleft -lright
registers "driver: count counter_kernel left_kernel right_kernel" ./run left
silent
computes "1 2 3" ./run left right counter

# It exports nothing new, leaves no registration symbol undefined, and needs no rdclink library.
works nm -D libleft.so
never_says rdclink __cudaRegisterLinkedBinary
[[ $(dynamic NEEDED libleft.so) != *rdclink* ]] || fail "it needs a library of rdclink"

script='import ctypes; left, right = (ctypes.CDLL(f"./lib{n}.so") for n in ("left", "right")); print(left.left(), right.right())'
registers "driver: count counter_kernel left_kernel right_kernel" python3 -c "$script"
computes "1 2" python3 -c "$script"

# An unrelated library stays out of that link.
pure && user lone answer
library lone lone.o pure.o
plain_program both -lleft -llone
registers "driver: count counter_kernel left_kernel; image: lone_kernel" ./both left lone
computes "1 42" ./both left lone
