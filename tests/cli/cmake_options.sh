#!/bin/bash
# The device link gets the options that CMake's own would, for each configuration.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(options LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
string(APPEND CMAKE_CUDA_FLAGS_DEBUG " -G")
add_compile_definitions(_GNU_SOURCE)
add_library(counter SHARED counter.cu)
set_target_properties(counter PROPERTIES CUDA_ARCHITECTURES ${OLDEST}-virtual)
target_link_options(counter INTERFACE "$<DEVICE_LINK:SHELL:-Xnvlink --suppress-arch-warning>")
target_compile_options(counter PRIVATE -device-entity-has-hidden-visibility=true)
function(program name architectures)
  add_executable(${name} host.c)
  target_link_libraries(${name} counter)
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}" RDCLINK_OPTIONS "-v;--no-cache")
endfunction()
program(mixed "80-real;86-virtual;90a")
program(major all-major)
program(off OFF)
program(native native)
target_link_options(mixed PRIVATE "$<HOST_LINK:LINKER:--no-undefined>"
  "$<$<CONFIG:Release>:$<DEVICE_LINK:-Xnvlink=--suppress-stack-size-warning;-Xfatbin=-compress-all>>")
EOF
oldest=$("$NVCC" --list-gpu-arch | sort -V | sed -n '1s/compute_//p')
GENERATOR="Ninja Multi-Config" configure project b -DOLDEST="$oldest" -DCMAKE_CUDA_FLAGS=-Wno-deprecated-gpu-targets
build b --config Release -v
never_says visibility=false " -g -ignore-host-info"
grep 'nvlink -m64 --arch=sm_90a' out | grep -e --suppress-stack-size-warning | grep -q -e --suppress-arch-warning
grep -q 'fatbinary.*-compress-all' out
same "sm_80, sm_90a" "$(image_archs b/Release/mixed)"
majors="sm_80, sm_90"
[[ $("$NVCC" --list-gpu-code) != *sm_100* ]] || majors+=", sm_100"
[[ $(image_archs b/Release/major) == *"$majors"* ]] || fail "all-major was not expanded"
same "no code" "$(image_archs b/Release/off)"
[[ $(image_archs b/Release/native) == sm_* ]] || fail "native was not expanded"
for name in mixed major off native; do computes 1 b/Release/$name counter; done

build b --config Debug --target mixed
grep -q 'nvlink -m64.* -g ' out
never_says --suppress-stack-size-warning
computes 1 b/Debug/mixed counter

# The compiler's default architecture is no choice of the user's, so a C program takes its libraries'.
project <<'END'
cmake_minimum_required(VERSION 3.22)
project(defaults LANGUAGES C CXX CUDA)
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)
add_library(counter SHARED counter.cu)
add_library(left SHARED user.cu)
target_link_libraries(left counter)
set_target_properties(counter left PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 90-real)
add_executable(run host.c)
target_link_libraries(run left)
END
configure project defaults -UCMAKE_CUDA_ARCHITECTURES
build defaults
same sm_90 "$(image_archs defaults/run)"
