#!/bin/bash
# clang compiles a CMake project: as its CUDA compiler in both formats, and as C++ with -x cuda.
# The project's own toolkit links, and gets none of clang's flags.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/clang.sh
. "$TESTS/fixtures/clang.sh"

cmake() { command "${CLANG_CMAKE:-cmake}" "$@"; }
project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(outer LANGUAGES C CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_subdirectory(inner)
add_executable(run host.c)
target_compile_definitions(run PRIVATE _GNU_SOURCE)
target_link_libraries(run left ${CMAKE_DL_LIBS})
EOF
mkdir project/inner
cat >project/inner/CMakeLists.txt <<'EOF'
add_library(device INTERFACE)
if(AS_CXX)
  set_source_files_properties(../counter.cu ../user.cu PROPERTIES LANGUAGE CXX)
  target_compile_options(device INTERFACE "SHELL:-x cuda" ${AS_CXX})
  target_link_options(device INTERFACE ${AS_CXX})
  target_link_libraries(device INTERFACE ${CUDART})
else()
  enable_language(CUDA)
  set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
endif()
add_library(counter SHARED ../counter.cu)
add_library(left SHARED ../user.cu)
add_library(late MODULE ../user.cu)
target_link_libraries(counter PRIVATE device)
foreach(user left late)
  target_compile_definitions(${user} PRIVATE NAME=${user} CALLED=next_count)
  target_link_libraries(${user} PRIVATE device counter)
endforeach()
EOF
try() {
  build "$1"
  never_says "nvlink -m64" rdclink:
  registers "image: count counter_kernel left_kernel" "$1/run" left
  counts "1 2 3 4" "$1/run" left counter "+$1/inner/liblate.so" late left
  works rdclink check "$1/run" "$1/inner/liblate.so" && silent
}

configure project cxx -DCMAKE_CXX_COMPILER="${CLANG[0]}" -DCUDART="$CUDA_LIB/libcudart.so" \
  -DAS_CXX="$(IFS=';' && echo "${CLANG[*]:1};${NEW_FORMAT[*]}")"
try cxx

language=(-DCMAKE_CUDA_COMPILER="${CLANG[0]}" -DCUDAToolkit_ROOT="$CLANG_TOOLKIT")
cmake -GNinja -S project -B stock -DCMAKE_CUDA_ARCHITECTURES=90 "${language[@]}" &>out ||
  { skip "set CLANG_CMAKE to a CMake that can use this clang and toolkit" && exit; }
# Another toolkit, which rdclink would choose by itself.
fake_toolkit 'exit 1'
for format in offload-new-driver no-offload-new-driver; do
  configure project $format "${language[@]}" -DCMAKE_CUDA_FLAGS="--$format -Xcuda-ptxas -v"
  try $format
done
