#!/bin/bash
# The options and inputs of a build's own device link reach the link that replaces it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
host_object
# both OBJECTS OPTION...: the same two commands by the stock tools, under run, and with only wrap.
both() {
  local objects
  read -ra objects <<<"$1"
  link() { "${@:2}" g++ host.o -rdynamic "${objects[@]}" link.o "${SHARED_CUDART[@]}" -ldl -o "$1"; }
  nvcc -dlink "${@:2}" "${objects[@]}" -o link.o
  link stock env
  rdclink wrap g++ -shared "${objects[@]}" link.o "${SHARED_CUDART[@]}" -o libwrapped.so
  works rdclink run nvcc -dlink "${@:2}" "${objects[@]}" -o link.o
  works link run rdclink run
  for file in run libwrapped.so; do
    same "$(image_symbols stock) for $(image_archs stock)" "$(image_symbols $file) for $(image_archs $file)"
  done
}

two=(-gencode=arch=compute_{80\,code=sm_80,90\,code=sm_90})
cu newer "${two[@]}" <<<'#if __CUDA_ARCH__ >= 900
__device__ int newer() { return 9; }
#endif'
user caller newer "${two[@]}"
both "caller.o newer.o" -arch=sm_90
computes 9 ./run caller

unit named <<<'__global__ void by_name() {} RUN(named, 1)'
both named.o -arch=sm_90 -Xnvlink -ignore-host-info
[[ $(image_symbols run) == *by_name* ]] || fail "-Xnvlink was lost"

codes="-gencode=arch=compute_90,code=[sm_90,lto_90]"
pure 42 "$codes" && user asking answer "$codes"
both "asking.o pure.o" -arch=sm_90 -dlto
same "asking_kernel(int*)" "$(image_symbols run)"
nvcc_link=$(rdclink run nvcc -dlink -arch=sm_90 -dlto -maxrregcount=40 asking.o pure.o -o link.o && echo link.o)
works rdclink wrap --dry-run g++ host.o asking.o pure.o "$nvcc_link" -o run
says -maxrregcount=40 -dlto

# An archive that holds its device link.
ar rcs libresolved.a asking.o pure.o link.o
program run -rdynamic -lresolved
same "asking_kernel(int*)" "$(image_symbols run)"

# Where a library joins, the image is new, and keeps what nvcc's shows of its options.
counter && library counter counter.o && user left
nvcc -dlink -arch=sm_90 -dlto asking.o pure.o -o link.o
program run -rdynamic asking.o pure.o link.o left.o -lcounter
[[ $(nvcc --version) == *"release 12."* ]] || [[ $(image_symbols run) != *answer* ]] || fail "LTO was lost"
computes "42 1 2" ./run asking left counter

# Device code that only the device link is given.
nvcc -rdc=true -gencode=arch=compute_90,code=lto_90 -DVALUE=42 -fatbin "$TESTS/fixtures/pure.cu" -o optimized.fatbin
both asking.o -arch=sm_90 -dlto optimized.fatbin
computes 42 ./run asking
user asking answer
for kind in fatbin cubin ptx; do
  nvcc -rdc=true -arch=sm_90 -DVALUE=42 -$kind "$TESTS/fixtures/pure.cu" -o vendor.$kind
  works rdclink run nvcc -arch=sm_90 -dlink asking.o vendor.$kind -o link.o
  program run -rdynamic asking.o link.o
  same "answer() asking_kernel(int*)" "$(image_symbols run)"
  computes 42 ./run asking
done
works rdclink run nvcc -arch=sm_90 -dlink -cubin vendor.cubin -o linked.cubin

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(vendor LANGUAGES C CUDA)
add_compile_definitions(_GNU_SOURCE NAME=asking CALLED=answer)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(asking SHARED user.cu)
target_link_options(asking PRIVATE $<DEVICE_LINK:${CMAKE_SOURCE_DIR}/vendor.fatbin>)
set_target_properties(asking PROPERTIES CUDA_RUNTIME_LIBRARY Static)
EOF
cp vendor.fatbin project
configure project b && build b
says "libasking.so gets the shared cudart, not the static one"
same "answer() asking_kernel(int*)" "$(image_symbols b/libasking.so)"
