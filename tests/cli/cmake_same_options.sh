#!/bin/bash
# Over CMake's CUDA settings, rdclink gets the same options as CMake's own device link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(same LANGUAGES CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
string(APPEND CMAKE_CUDA_FLAGS " -Xptxas -O2,-v --threads 2")
string(APPEND CMAKE_CUDA_FLAGS_DEBUG " -G")
string(APPEND CMAKE_CUDA_DEVICE_LINK_EXECUTABLE " -Xnvlink=--from-the-rule")
function(program name)
  add_executable(${name} counter.cu)
  if(ARGN)
    set_target_properties(${name} PROPERTIES ${ARGN})
  endif()
endfunction()
function(program_over name)
  add_library(${name}_library STATIC pure.cu)
  set_target_properties(${name}_library PROPERTIES ${ARGN})
  program(${name})
  target_link_libraries(${name} PRIVATE ${name}_library)
endfunction()

program(plain)
program(several)
set_property(TARGET several PROPERTY CUDA_ARCHITECTURES 80-real 86-virtual 90a)
program(off CUDA_ARCHITECTURES OFF)
program(host_side CUDA_RUNTIME_LIBRARY Shared CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden LINK_FLAGS -s)
add_library(shared SHARED counter.cu)
add_library(module MODULE counter.cu)

program(options)
target_link_options(options PRIVATE -pthread "$<HOST_LINK:-w>" "$<DEVICE_LINK:-Xnvlink=-a,-b;-L/a földer>"
  "$<$<CONFIG:Debug>:$<DEVICE_LINK:SHELL:-Xfatbin -compress-all>>" "$<DEVICE_LINK:$<$<LINK_LANGUAGE:CUDA>:-res-usage>>")
program_over(inherited INTERFACE_LINK_OPTIONS "$<DEVICE_LINK:-maxrregcount=32>")

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
  program(major CUDA_ARCHITECTURES all-major)
  set(IPO INTERPROCEDURAL_OPTIMIZATION)
  program(ipo ${IPO} ON)
  program(ipo_release ${IPO}_RELEASE ON)
  program(ipo_not_debug ${IPO} ON ${IPO}_DEBUG OFF)
  program(ipo_virtual ${IPO} ON CUDA_ARCHITECTURES 90-virtual)
  program(ipo_no_architecture ${IPO} ON CUDA_ARCHITECTURES OFF)
  program_over(ipo_library ${IPO}_RELEASE ON)
  program_over(ipo_whole_library ${IPO} ON CUDA_SEPARABLE_COMPILATION OFF)
endif()
add_subdirectory(sub)
EOF
mkdir project/sub
cat >project/sub/CMakeLists.txt <<'EOF'
string(APPEND CMAKE_CUDA_FLAGS_RELEASE " -lineinfo")
if(DEFINED IPO)
  set_directory_properties(PROPERTIES ${IPO}_RELEASE ON)
endif()
# As find_package makes them: visible in this directory only.
add_library(found::base INTERFACE IMPORTED)
set_target_properties(found::base PROPERTIES INTERFACE_LINK_OPTIONS
  "$<DEVICE_LINK:-Xnvlink=--$<TARGET_PROPERTY:found::base,TYPE>>")
add_library(found::top INTERFACE IMPORTED)
target_link_libraries(found::top INTERFACE found::base)
add_library(alias ALIAS found::top)
add_executable(below ../counter.cu)
target_link_libraries(below PRIVATE alias)
EOF
export GENERATOR="Ninja Multi-Config"
configure project own -UCMAKE_PROJECT_INCLUDE -DCMAKE_CUDA_COMPILER="$NVCC;--no-compress"
configure project ours -DCMAKE_CUDA_COMPILER="$NVCC;--no-compress"

cat >compare.py <<'EOF'
import re, shlex, sys

# Files, what is for the host compiler, and rdclink's own options.
OTHER = r"-o$|-shared$|-dlink$|-Xcompiler|-ccbin|-l(cuda|rt$|pthread$|dl$)|--(nvcc|keep-object)=|--plugin$|.*\.[oa]$"

def meaning(words):
    found = set()
    for word in words:
        if re.match("-gencode=|--generate-code=", word):
            found.update(re.findall(r"sm_\w+|(?<=arch=)\w+", word))
        elif word and not re.match(OTHER, word):
            found.add(word)
    return found

configuration, compared = sys.argv[1], 0
for line in sys.stdin:
    if " -dlink " in line:
        target = re.search(r"-o \S*CMakeFiles/(\w+)\.dir", line)[1]
        own = meaning(shlex.split(line)[1:])
        ours = meaning(shlex.split(open(f"ours/CMakeFiles/rdclink/{configuration}/{target}.options").read()))
        compared += 1
        if own != ours:
            print(configuration, target, "lacks", own - ours, "and adds", ours - own)
assert compared >= 9
EOF
for configuration in Debug Release; do
  ninja -C own -f build-$configuration.ninja -t commands >lines
  works python3 compare.py $configuration <lines
  silent
done
