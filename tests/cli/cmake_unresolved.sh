#!/bin/bash
# With CUDA_RESOLVE_DEVICE_SYMBOLS OFF a target gets no device link, and leaves that to another.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(unresolved LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)
add_library(counter SHARED counter.cu)
add_library(left SHARED user.cu)
add_executable(run host.c)
add_executable(trusting host.c)
target_link_libraries(left PRIVATE counter)
target_link_libraries(run PRIVATE left)
target_link_libraries(trusting PRIVATE -Wl,--no-as-needed left)
set_target_properties(counter trusting PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
set_target_properties(left PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)

# Without rdclink, this library would have linked its own device code.
add_library(copy STATIC counter.cu)
add_library(final SHARED user.cu)
add_executable(over_final host.c)
target_link_libraries(final PRIVATE copy)
target_link_libraries(over_final PRIVATE -Wl,--no-as-needed final)
set_target_properties(copy PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(over_final PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
EOF
configure project b
build b
never_says warning
works nm --defined-only b/libcounter.so b/trusting
never_says __cudaRegisterLinkedBinary
absent b/libcounter.rdc.a b/CMakeFiles/{counter,trusting}.dir/cmake_device_link.o
for name in run trusting; do
  registers "image: count counter_kernel left_kernel" b/$name left
  computes "1 2" b/$name left counter
done
registers "image: count counter_kernel left_kernel" b/over_final left
computes "1 2" b/over_final left counter
