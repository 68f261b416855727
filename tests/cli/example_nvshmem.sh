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
never_says "rdclink:"

# in_turn LIBRARY MODE: opens and runs libleft.so, and only then opens LIBRARY.
in_turn() {
  computes 42 python3 -c "from ctypes import *
start = CDLL('./libleft.so', $2).left_start; start.restype = c_void_p; slot = c_void_p(start())
print(CDLL('./$1').right_finish(slot))"
  never_says "rdclink:"
}
works python3 -c 'from ctypes import CDLL; CDLL("./libleft.so"); CDLL("./libright.so")'
says "libright.so read zeros from nvshmemi_device_state_d"
works rdclink-c++ -shared right.o -L. -lleft "-Wl,-rpath,$PWD" -o libover.so && silent
in_turn libover.so RTLD_LOCAL
in_turn libright.so RTLD_GLOBAL

# Opened apart, each may start NVSHMEM for itself.
cp libleft.so libagain.so
computes 42 python3 -c "from ctypes import *
for name in ('left', 'again'):
    start = CDLL(f'./lib{name}.so').left_start; start.restype = c_void_p; slot = c_void_p(start())
print(CDLL('./libover.so').right_finish(slot))"
never_says "rdclink:"
