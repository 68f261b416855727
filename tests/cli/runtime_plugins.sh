#!/bin/bash
# Plugins carry images of their own, and never split a library's variables between them.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
library counter counter.o
library left --plugin -- left.o -lcounter
library right --resolve -- right.o -lcounter
absent libleft.rdc.a
plain_program host

registers "image: count counter_kernel left_kernel" ./host +left left
silent
computes "1 2" ./host +left left counter

registers "image: count counter_kernel left_kernel" ./host +left left +right right
says "the kernels of libright.so will fail" "image of libleft.so" libcounter.so rdclink_group
computes "1 error 2" ./host +left left +right right left

# Before any use, the driver can still link both.
registers "driver: count counter_kernel left_kernel right_kernel" ./host +left +right left
computes "1 2" ./host +left +right left right

# The program's image comes first.
program run -lcounter
registers "image: count counter_kernel" ./run counter +left left
says "the kernels of libleft.so will fail" "image of the program"
computes "1 error 2" ./run counter +left left counter

# Closing the holder of an image leaves it to the library that it covers.
registers "image: count counter_kernel left_kernel" ./host +left +counter left -left counter
computes "1 2 3" ./host +left +counter left -left counter +left left
