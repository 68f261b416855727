#!/bin/bash
# The driver cannot link LTO IR, so such a library carries an image for plain programs.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

lto=("-gencode=arch=compute_90,code=lto_90")
counter "${lto[@]}" && user left next_count "${lto[@]}"
library counter counter.o
library left left.o -lcounter
plain_program plain -lleft
program linked -lleft
registers "image: count counter_kernel left_kernel" ./plain left
silent
computes "1 2" ./plain left counter
computes "1 2" ./linked left counter

# One that leaves a symbol to its users cannot.
works library loose left.o
says "libloose.so holds only LTO IR"
program whole -lloose -lcounter
computes "1 2" ./whole left counter

# A program of LTO IR takes in a library only if it turns out to need it.
pure 42 "${lto[@]}" && user asking answer "${lto[@]}"
program alone -rdynamic asking.o pure.o -lcounter
[[ $(image_symbols alone) != *counter_kernel* ]] || fail "an unrelated library joined"
works program needy -rdynamic left.o asking.o pure.o -lcounter && silent
[[ $(image_symbols needy) == *counter_kernel* ]] || fail "a needed library stayed out"
computes "42 1" ./alone asking counter
computes "42 1 2" ./needy asking left counter
