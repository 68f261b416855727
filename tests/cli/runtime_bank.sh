#!/bin/bash
# The link, check and the run time count the constant bank alike: a template's constant once.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
table='template <int> __constant__ int table[10000];'
unit base <<<"$table __device__ int look(int at) { return table<0>[at]; } RUN(base, look(threadIdx.x))"
library base base.o
for number in 0 1; do
  unit user$number <<<"$table __device__ int look(int); RUN(user$number, look(0) + table<$number>[threadIdx.x])"
done
works library user0 user0.o -lbase && silent
works rdclink check libuser0.so && silent
spy ./host +user0 user0 >/dev/null
silent
computes 0 ./host +user0 user0

works library user1 user1.o -lbase
says "the constant bank is full" "80000 bytes"
fails rdclink check libuser1.so
says "the constant bank is full"
spy ./host +user1 user1 >/dev/null
says "the kernels of libuser1.so will fail" "the constant bank is full"
