#!/bin/bash
# A MODULE library that links to an executable can use its device code.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'END'
cmake_minimum_required(VERSION 3.22)
project(module_of_program LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_ENABLE_EXPORTS ON)
add_compile_definitions(_GNU_SOURCE NAME=left CALLED=next_count)
add_library(code STATIC counter.cu)
foreach(program run lonely asked refusing)
  add_executable(${program} host.c)
  target_link_libraries(${program} PRIVATE -Wl,-u,counter code ${CMAKE_DL_LIBS})
endforeach()
add_executable(app::run ALIAS run)
set_target_properties(asked PROPERTIES RDCLINK_LEND ON)
set_target_properties(refusing PROPERTIES RDCLINK_LEND OFF)

add_library(left MODULE user.cu setter.cu)
target_link_libraries(left PRIVATE app::run)
add_library(aloof MODULE counter.cu)
target_link_libraries(aloof PRIVATE refusing)
# It has no device code, so its program lends nothing.
add_library(plain MODULE plain.c)
target_link_libraries(plain PRIVATE lonely)
END
echo 'int plain(void) { return 1; }' >project/plain.c
cat >project/setter.cu <<'END'
extern __device__ int count;
extern "C" int set() {
  const int value = 40;
  return -cudaMemcpyToSymbol(count, &value, sizeof value);
}
END
for GENERATOR in Ninja "Unix Makefiles"; do
  b="buïld $GENERATOR"
  configure project "$b"
  build "$b" --target left
  never_says error warning
  build "$b"
  never_says error warning
  sharing=$(cd "$b" && for file in run lonely asked refusing lib{left,aloof,plain}.so; do
    [[ $(dynamic NEEDED "$file") != *libcudart.so* ]] || echo "$file"
  done | xargs)
  same "run asked libleft.so" "$sharing"
  works rdclink check --arch sm_90 "$b/run" "$b/libleft.so" && silent
  counts "1 2 3" "$b/run" counter "+$b/libleft.so" left counter
  computes "1 0 41 42" "$b/run" counter "+$b/libleft.so" set left counter
done

# A plugin that is built apart imports its program.
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(apart LANGUAGES CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(NAME=left CALLED=next_count)
add_executable(app::run IMPORTED)
set_target_properties(app::run PROPERTIES ENABLE_EXPORTS ON IMPORTED_LOCATION "${PROGRAM}")
add_library(left MODULE user.cu)
target_link_libraries(left PRIVATE app::run)
END
configure project apart -DPROGRAM="$PWD/$b/asked"
never_says error warning
build apart
never_says error warning
counts "1 2 3" "$b/asked" counter +apart/libleft.so left counter
configure project early -DPROGRAM="$PWD/not yet built"
build early
says "warning: undefined device symbol: next_count()"
