#!/bin/bash
# Targets as projects write them, in a folder with awkward characters.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(outer LANGUAGES C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(.)
add_compile_definitions(_GNU_SOURCE)
add_library(plain STATIC plain.c)
add_executable(unrelated host.c)
target_link_libraries(unrelated plain m)

# A C program, written before CUDA is enabled or its libraries exist.
add_executable(run host.c)
target_link_libraries(run PRIVATE $<$<BOOL:1>:inner::facade> $<$<BOOL:0>:plain>)
set_target_properties(run PROPERTIES OUTPUT_NAME program RUNTIME_OUTPUT_DIRECTORY "bin dir")

enable_language(CXX)
enable_language(CUDA)
include(FetchContent)
FetchContent_Declare(inner SOURCE_DIR "${PROJECT_SOURCE_DIR}/inner")
FetchContent_MakeAvailable(inner)

function(add_late_target)
  add_executable(late host.c)
  target_link_libraries(late PRIVATE counter)
endfunction()
cmake_language(DEFER CALL add_late_target)
EOF
echo 'int plain;' >project/plain.c
mkdir project/inner
cp project/user.cu project/inner/user.cpp
cat >project/inner/CMakeLists.txt <<'EOF'
project(inner LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
try_compile(fine "${CMAKE_CURRENT_BINARY_DIR}/try" "${PROJECT_SOURCE_DIR}/../counter.cu"
  CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/.." OUTPUT_VARIABLE log)
if(log MATCHES "rdclink.* wrap")
  message(FATAL_ERROR "try_compile was touched")
endif()

add_library(parts OBJECT ../counter.cu)
target_compile_options(parts PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-rdc=true>)
add_library(counter SHARED $<TARGET_OBJECTS:parts>)
target_link_libraries(counter PRIVATE CUDA::cudart_static)
set_target_properties(counter PROPERTIES OUTPUT_NAME tally LIBRARY_OUTPUT_DIRECTORY "lïb dir" VERSION 3.1)

add_library(left SHARED user.cpp)
set_source_files_properties(user.cpp PROPERTIES LANGUAGE CUDA)
set_target_properties(left PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(left PRIVATE NAME=left CALLED=next_count)
get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
target_link_libraries(left PRIVATE counter "${cudart}")

add_library(facade INTERFACE)
target_link_libraries(facade INTERFACE left)
add_library(inner::facade ALIAS facade)
EOF
mv project "prój ect"
for GENERATOR in Ninja "Unix Makefiles"; do
  folder="buïld $GENERATOR"
  configure "prój ect" "$folder"
  build "$folder" -v
  never_says warning -dlink
  same 2 "$(grep -c 'nvcc.* -d\?c ' out)"
  same 0 "$(grep -c 'wrap.*-o unrelated' out || true)"
  registers "image: count counter_kernel left_kernel" "$folder/bin dir/program" left
  registers "image: count counter_kernel" "$folder/late" counter
  computes "1 2" "$folder/bin dir/program" left counter
  same 2 "$(find "$folder" -name libtally.rdc.a -o -name libleft.rdc.a | wc -l)"
  build "$folder" --target clean
  same "" "$(find "$folder" -name '*.rdc.a' -o -name cmake_device_link.o)"
done
