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
counts "1 2" ./host +left left counter

registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left left +right right
silent
counts "1 2 3" ./host +left left +right right left

# Before any use too, the driver is spared a link.
registers "image: count counter_kernel left_kernel; late: right_kernel over count" ./host +left +right right
counts "1 2" ./host +left +right left right

# The program's image comes first.
program run -lcounter
registers "image: count counter_kernel; late: left_kernel over count" ./run counter +left left
silent
counts "1 2 3" ./run counter +left left counter

# Closing the holder of an image leaves it to the library that it covers.
registers "image: count counter_kernel left_kernel" ./host +left +counter left -left counter
counts "1 2 3" ./host +left +counter left -left counter +left left
