#!/bin/bash
# CUDA_RESOLVE_DEVICE_SYMBOLS, MODULE libraries, RDCLINK_SEPARATE and launchers.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(resolve LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "${PROJECT_SOURCE_DIR}/logger")
set(CMAKE_CXX_LINKER_LAUNCHER "${CMAKE_COMMAND};-E;time")
add_compile_definitions(_GNU_SOURCE VALUE=42)
function(user name kind called)
  add_library(${name} ${kind} user.cu)
  target_compile_definitions(${name} PRIVATE NAME=${name} CALLED=${called})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_library(early STATIC counter.cu)
add_library(pure SHARED pure.cu)
user(left SHARED next_count early)
user(resolved SHARED answer pure)
user(archived STATIC answer pure)
user(module MODULE answer pure)
user(apart SHARED answer)
target_sources(apart PRIVATE pure.cu)
set_target_properties(early resolved archived PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
set_target_properties(apart PROPERTIES RDCLINK_SEPARATE ON)

add_executable(run host.c)
target_link_libraries(run left early resolved archived apart)
set_target_properties(run PROPERTIES ENABLE_EXPORTS ON LINKER_LANGUAGE CXX)
EOF
# shellcheck disable=SC2016
printf '#!/bin/bash\necho "$*" >>%q\nexec "$@"\n' "$PWD/launched" >project/logger
chmod +x project/logger
launcher=()
! have ccache || launcher=(-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache)
export CCACHE_DIR=$PWD/ccache
configure project b "${launcher[@]}"
build b
says "Elapsed time"
grep -q 'cmake_device_link.o .* -o run' launched || fail "the project's launcher did not run the finished link"

works env RDCLINK_DEBUG=1 b/run
says "libleft.so joins the image of the program" "libresolved.so joins the image of the program" "libapart.so uses its own image"
computes "1 2 42 42 42" b/run left counter resolved archived apart

plain_program host
registers "image: resolved_kernel" ./host +b/libresolved.so resolved
registers "image: module_kernel" ./host +b/libmodule.so module
computes "42 42" ./host +b/libresolved.so resolved +b/libmodule.so module

# A static library that resolved early needs no rdclink.
plain_program plain -rdynamic -Wl,-u,counter b/libearly.a "${STATIC_CUDART[@]}"
computes 1 ./plain counter
plain_program plain -rdynamic -Wl,-u,archived b/libarchived.a b/libpure.so "${SHARED_CUDART[@]}" "-Wl,-rpath,$PWD/b"
registers "image: archived_kernel" ./plain archived
computes 42 ./plain archived
