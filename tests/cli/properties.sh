#!/bin/bash
# Random graphs of libraries build, register soundly, and compute what their oracle computes.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

export STORE
# GRAPHS sets how many, and SEED the first.
graphs() { "$TESTS/graphs/run.sh" --seed "${SEED:-1}" --count "${GRAPHS:-20}" "$@"; }

have patchelf || true
graphs
! has_gpu || graphs --gpu
! has_gpu || graphs --stock

# The comparison can fail.
fails graphs --whole --wrong-oracle --seed 1 --count 4
says "other copies of variables"
if has_gpu; then
  fails graphs --whole --wrong-oracle --seed 1 --count 4 --gpu
  says "a wrong outcome"
fi
