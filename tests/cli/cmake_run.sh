#!/bin/bash
# run reaches an unedited CMake project and its external projects, which then build without it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
library counter counter.o
project <<'EOF'
cmake_minimum_required(VERSION 3.22)
set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_SOURCE_DIR}/own.cmake")
project(outer LANGUAGES C CXX)
if(NOT OWN OR NOT FROM_TOOLCHAIN)
  message(FATAL_ERROR "a file of the user's was left out")
endif()
add_executable(run host.c)
target_compile_definitions(run PRIVATE _GNU_SOURCE)
target_link_libraries(run "${COUNTER}")
if(NOT INNER)
  include(ExternalProject)
  ExternalProject_Add(inner SOURCE_DIR "${PROJECT_SOURCE_DIR}" BINARY_DIR inner INSTALL_COMMAND ""
    CMAKE_ARGS -DINNER=ON "-DCOUNTER=${COUNTER}")
endif()
EOF
echo 'set(OWN ON)' >project/own.cmake
echo 'set(FROM_TOOLCHAIN ON)' >project/tools.cmake
for generator in Ninja "Unix Makefiles"; do
  CC=gcc CMAKE_TOOLCHAIN_FILE=tools.cmake works rdclink run cmake -G "$generator" -S project -B "$generator" -DCOUNTER="$PWD/libcounter.so"
  never_says Warning
  grep -qx "CMAKE_C_COMPILER:FILEPATH=$(command -v gcc)" "$generator/CMakeCache.txt" || fail "another compiler"
  touch project/CMakeLists.txt
  build "$generator"
  for program in run inner/run; do registers "image: count counter_kernel" "$generator/$program" counter; done
done

# A toolchain file on the command line takes the place of rdclink's, and leaves the work to the shims.
works rdclink run cmake -G Ninja -S "$TESTS/cases/launch_across" -B shims --toolchain "$PWD/project/tools.cmake" \
  -DBUILD_SHARED_LIBS=ON -DCMAKE_CUDA_ARCHITECTURES=90
build shims
works rdclink check shims/run && silent
computes ok shims/run
