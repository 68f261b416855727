#!/bin/bash
# The NVSHMEM example: two libraries that each link libnvshmem_device.a, and one nvshmem_init.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ -n ${NVSHMEM_HOME:-} ]] || { skip "no NVSHMEM_HOME" && exit 77; }
cp -r "$TESTS/../docs/examples/nvshmem" . && cd nvshmem
export NVSHMEM_REMOTE_TRANSPORT=none
works rdclink run make -j2
never_says "rdclink:"
works rdclink check run && silent
computes "the kernels computed 42" ./run
! has_gpu || never_says "rdclink:"

works python3 -c 'from ctypes import CDLL; CDLL("./libleft.so"); CDLL("./libright.so")'
says "libright.so read zeros from nvshmemi_device_state_d"

# opened FIRST MODE SECOND: both are opened, and then the first starts NVSHMEM.
opened() {
  computes 42 python3 -c "from ctypes import *
start = CDLL('./$1', $2).left_start; start.restype = c_void_p
print(CDLL('./$3').right_finish(c_void_p(start())))"
  ! has_gpu || never_says "rdclink:"
}
works rdclink-c++ -shared right.o -L. -lleft "-Wl,-rpath,$PWD" -o libover.so && silent
opened libleft.so RTLD_LOCAL libover.so
opened libleft.so RTLD_GLOBAL libright.so
