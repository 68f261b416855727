#!/bin/bash
# pack and link by hand, with a host linker that knows nothing of rdclink.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
rdclink pack --library libcounter.so.1.2 -o counter_rdclink.o counter.o
same "0.o manifest" "$(ar t libcounter.rdc.a | paste -sd ' ')"
same "rdclink companion 1" "$(ar p libcounter.rdc.a manifest)"
ar x libcounter.rdc.a 0.o
works readelf -SW 0.o
says __nv_relfatbin .nvHRKE
never_says .text

g++ -shared counter_rdclink.o counter.o -o libcounter.so.1.2 -Wl,-soname,libcounter.so.1,-z,defs "${SHARED_CUDART[@]}"
mkdir private
mv libcounter.* private
ln -s libcounter.so.1.2 private/libcounter.so.1
ln -s libcounter.so.1 private/libcounter.so
rdclink pack --library libleft.so -o left_rdclink.o left.o -Lprivate -lcounter
# shellcheck disable=SC2016
plain_library left left_rdclink.o left.o -Lprivate -lcounter '-Wl,-rpath,$ORIGIN/private' "${SHARED_CUDART[@]}"

works rdclink link --depfile image.d -o cmake_device_link.o libleft.so && silent
works cat image.d
says "cmake_device_link.o:" libleft.so libleft.rdc.a private/libcounter.so.1 private/libcounter.rdc.a
plain_program run cmake_device_link.o -lleft "${SHARED_CUDART[@]}"
registers "image: count counter_kernel left_kernel" ./run left
computes "1 2" ./run left counter

# nvlink takes a companion as it is.
"$NVCC" -dlink -arch=sm_90 -cubin libleft.rdc.a private/libcounter.rdc.a -o by_nvcc.cubin
works readelf -sW by_nvcc.cubin
says left_kernel next_count
