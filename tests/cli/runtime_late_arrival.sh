#!/bin/bash
# A library that is opened after its stateful dependency has run is bound to its variables.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
library counter counter.o
library left left.o -lcounter
library right right.o -lcounter
plain_program host

registers "driver: count counter_kernel left_kernel; late: right_kernel over count" ./host +left left +right right
silent
counts "1 2 3" ./host +left left +right right left

# Opened first, it joins.
registers "driver: count counter_kernel left_kernel right_kernel" ./host +left +right left
silent
counts "1 2 3" ./host +left +right left right counter
counts "1 2 3" env CUDA_MODULE_LOADING=EAGER ./host +counter +left +right left right counter

# Use of the GPU by others does not close the door, since the driver links lazily.
pure && user lone answer
library lone lone.o pure.o
computes "42 1 2" ./host +lone +left lone +right left right

# A link that is given up or closed before its first use leaves nothing behind in cudart.
computes "42 42" ./host +lone -lone +lone lone -lone +lone -lone +lone lone

# Nor does a stateless dependency.
user one answer && user two answer
library pure pure.o
library one one.o -lpure
library two two.o -lpure
registers "driver: one_kernel; driver: two_kernel" ./host +one one +two two
silent
computes "42 42 42" ./host +one one +two two one
