#!/bin/bash
# An installed, stripped and moved package serves programs with and without rdclink.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
cmake_policy(SET CMP0095 NEW)
project(package LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
add_compile_definitions(_GNU_SOURCE CALLED=next_count)
add_subdirectory(sub)
add_library(left SHARED user.cu)
add_library(plugin MODULE user.cu)
foreach(name left plugin)
  target_compile_definitions(${name} PRIVATE NAME=${name})
  target_link_libraries(${name} PRIVATE counter)
endforeach()
rdclink_group(plugins TARGETS plugin)
add_executable(run host.c)
target_link_libraries(run left)
set_target_properties(run PROPERTIES INSTALL_RPATH "")
install(TARGETS left run EXPORT package)
install(TARGETS plugin DESTINATION lib/plugins COMPONENT plugins)
install(EXPORT package NAMESPACE package:: FILE packageConfig.cmake DESTINATION lib/cmake/package)
EOF
mkdir project/sub
cat >project/sub/CMakeLists.txt <<'EOF'
add_library(counter SHARED ../counter.cu)
set_target_properties(counter PROPERTIES VERSION 2.1 SOVERSION 2)
install(TARGETS counter EXPORT package)
EOF
configure project b -DCMAKE_INSTALL_PREFIX=/opt/package -DCMAKE_INSTALL_LIBDIR=lib
build b
DESTDIR=$PWD/stage works cmake --install b --strip
grep -qx /opt/package/lib/libcounter.rdc.a b/install_manifest.txt
works cmake --install b --prefix part --component plugins
same "libplugin.so libplugins.rdcgroup.so" "$(find part -type f -printf '%f\n' | sort | paste -sd ' ')"
rm -rf b
mv stage/opt/package "moved prefix"
prefix="$PWD/moved prefix"
same "libcounter.rdc.a libleft.rdc.a" "$(cd "$prefix/lib" && echo *.rdc.a)"
same "" "$(grep -rli rdclink "$prefix/lib/cmake" || true)"
same "" "$(dynamic RUNPATH "$prefix/bin/run")"
# shellcheck disable=SC2016
same '$ORIGIN:$ORIGIN/..' "$(dynamic RUNPATH "$prefix/lib/libleft.so")"

export LD_LIBRARY_PATH=$CUDA_LIB
all="count counter_kernel left_kernel"
LD_LIBRARY_PATH=$CUDA_LIB:$prefix/lib registers "image: $all" "$prefix/bin/run" left
plain_program host
registers "image: count counter_kernel plugin_kernel" ./host "+$prefix/lib/plugins/libplugin.so" plugin
silent
computes 1 ./host "+$prefix/lib/plugins/libplugin.so" plugin

# A consumer that never enables CUDA, and finds the package in a subdirectory.
mkdir -p consumer/app
printf 'cmake_minimum_required(VERSION 3.22)\nproject(consumer C)\nadd_subdirectory(app)\n' >consumer/CMakeLists.txt
cat >consumer/app/CMakeLists.txt <<'EOF'
find_package(package REQUIRED)
add_executable(run ../../project/host.c)
target_compile_definitions(run PRIVATE _GNU_SOURCE)
target_link_libraries(run -Wl,--no-as-needed package::left)
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(fortran main.f90)
  target_link_libraries(fortran package::left)
endif()
EOF
printf "interface\ninteger function left() bind(c)\nend\nend interface\nprint '(I0)', left()\nend\n" >consumer/app/main.f90
configure consumer without -DCMAKE_PREFIX_PATH="$prefix" -UCMAKE_PROJECT_INCLUDE
build without
registers "driver: $all" without/app/run left
computes 1 without/app/run left
rm "$prefix/lib/libcounter.rdc.a"
configure consumer with -DCMAKE_PREFIX_PATH="$prefix"
build with
registers "image: $all" with/app/run left
computes 1 with/app/run left
if have gfortran; then
  registers "image: $all" with/app/fortran
  computes 1 with/app/fortran
fi
