#!/bin/bash
# Random graphs of libraries build, register soundly, and compute what the static build computes.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# GRAPHS sets how many, and SEED the first.
export -f spy stored fail
export STORE NVCC TESTS
mode=registers
! has_gpu || mode=values
host_object
python3 "$TESTS/tools/graphs.py" "$NVCC" "$CUDA_LIB" $mode "${SEED:-1}" "${GRAPHS:-4}"
