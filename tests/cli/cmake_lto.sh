#!/bin/bash
# LTO happens in the configurations in which a private shared library, two levels down, asks for it.
# So it does in a group, whichever member links that library.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

[[ $(cmake --version) != *" 3.2"[234].* ]] || { skip "device LTO needs CMake 3.25" && exit 77; }
project <<'EOF'
cmake_minimum_required(VERSION 3.25)
project(lto LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE VALUE=42 NAME=left CALLED=answer)
add_library(inner SHARED pure.cu user.cu)
set_target_properties(inner PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
add_library(outer SHARED counter.cu)
target_link_libraries(outer PRIVATE inner)
add_executable(run host.c)
target_link_libraries(run PRIVATE outer)

add_library(first MODULE counter.cu)
add_library(second MODULE host.c)
target_link_libraries(second PRIVATE -Wl,--no-as-needed inner)
rdclink_group(plugins TARGETS first second)
EOF
GENERATOR="Ninja Multi-Config" configure project b
for configuration in Debug Release; do
  build b --config $configuration
  never_says warning
  computes "42 1" b/$configuration/run left counter
done
same "answer() left_kernel(int*)" "$(image_symbols b/Debug/libinner.so)"
same "left_kernel(int*)" "$(image_symbols b/Release/libinner.so)"
same "count counter_kernel(int*)" "$(image_symbols b/Release/libouter.so)"
same "answer() count counter_kernel(int*) left_kernel(int*)" "$(image_symbols b/Debug/libplugins.rdcgroup.so)"
same "count counter_kernel(int*) left_kernel(int*)" "$(image_symbols b/Release/libplugins.rdcgroup.so)"
