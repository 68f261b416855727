#!/bin/bash
# RDCLINK_IGNORE, as a variable and as a property, names libraries whose device code is left alone.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(ignore LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_definitions(_GNU_SOURCE)
add_library(counter SHARED counter.cu)
add_subdirectory(sub)
add_library(plugin MODULE host.c)
target_link_libraries(plugin PRIVATE counter)
set_target_properties(plugin PROPERTIES RDCLINK_IGNORE of_the_member)
rdclink_group(plugins TARGETS plugin)
rdclink_add_device_link(OUTPUT step.o INPUTS counter)
add_custom_target(step DEPENDS step.o)
EOF
mkdir -p project/sub/"their földer"
cat >project/sub/CMakeLists.txt <<'EOF'
add_library(their::library SHARED IMPORTED)
set_target_properties(their::library PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/their földer/libtheirs.so")
add_library(their::package INTERFACE IMPORTED)
target_link_libraries(their::package INTERFACE their::library -lextra)
function(program name ignored)
  add_executable(${name} ../host.c)
  target_link_libraries(${name} PRIVATE -Wl,--no-as-needed counter their::library)
  set_target_properties(${name} PROPERTIES RDCLINK_IGNORE "${ignored}")
endfunction()
program(nothing "")
program(by_target their::library)
program(by_interface their::package)
program(by_path "their földer/libtheirs.so")
program(by_file libtheirs.so)
program(by_name theirs)
program(own counter)
EOF
user theirs answer && pure
library theirs --no-image -- theirs.o pure.o
mv libtheirs.* "project/sub/their földer"
ignored() { sed -n 's/^"--ignore=\(.*\)"$/\1/p' "b/CMakeFiles/rdclink/$1" | sed "s|$PWD/||" | paste -sd ,; }

configure project b -DRDCLINK_IGNORE=everywhere -DRDCLINK_NO_IMAGE=ON
same everywhere "$(ignored nothing.options)"
same "everywhere,b/libcounter.so" "$(ignored own.options)"
same "everywhere,extra,project/sub/their földer/libtheirs.so" "$(ignored by_interface.options)"
same "everywhere,of_the_member" "$(ignored plugins.group)"
works ninja -C b -t commands step
says --ignore=everywhere

build b
[[ $(image_symbols b/sub/nothing) == *theirs_kernel* ]] || fail "the library was left out unasked"
for way in target interface path file name; do
  same "count counter_kernel(int*)" "$(image_symbols b/sub/by_$way)"
  computes "1 42" b/sub/by_$way counter theirs
done
