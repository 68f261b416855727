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
