#!/bin/bash
# Companions and groups follow their libraries in every way that CMake installs.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(parts LANGUAGES CXX CUDA)
set_property(GLOBAL PROPERTY INSTALL_PARALLEL ${PARALLEL})
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_subdirectory(library)
add_subdirectory(rules)
if(NOT PARALLEL)
  add_subdirectory(extra EXCLUDE_FROM_ALL)
endif()
# Only now, with those directories finished.
find_package(RdcLink REQUIRED)
rdclink_enable()
rdclink_group(plugins TARGETS plugin)
set(CPACK_PACKAGE_FILE_NAME parts)
include(CPack)
EOF
mkdir project/{library,rules,extra}
cat >project/library/CMakeLists.txt <<'EOF'
add_library(counter SHARED ../counter.cu)
add_library(plugin MODULE ../user.cu)
target_compile_definitions(plugin PRIVATE NAME=plugin CALLED=next_count)
target_link_libraries(plugin PRIVATE counter)
install(TARGETS counter DESTINATION lib COMPONENT core)
EOF
echo 'install(TARGETS plugin DESTINATION "plüg ins")' >project/rules/CMakeLists.txt
# shellcheck disable=SC2016
echo 'install(FILES $<TARGET_FILE:counter> DESTINATION extra)' >project/extra/CMakeLists.txt
core="lib/libcounter.rdc.a lib/libcounter.so"
plugins="plüg ins/libplugin.so plüg ins/libplugins.rdcgroup.so"
# installs FILES COMMAND...
installs() {
  rm -rf stage
  DESTDIR=$PWD/stage works "${@:2}"
  same "$1" "$(find stage/prefix ! -type d -printf '%P\n' | sort | paste -sd ' ')"
}

b="buïld dir"
options=(-UCMAKE_PROJECT_INCLUDE -DCMAKE_PREFIX_PATH="$BUILD" -DCMAKE_INSTALL_PREFIX=/prefix -DCMAKE_CONFIGURATION_TYPES=Release)
GENERATOR="Ninja Multi-Config" configure project "$b" "${options[@]}"
build "$b" --config Release
installs "$core" cmake --install "$b/library"
installs "$plugins" cmake --install "$b/rules"
installs "extra/libcounter.rdc.a extra/libcounter.so" cmake --install "$b/extra"
installs "$core" cmake --install "$b" --component core
installs "$core $plugins" cmake --install "$b" --config release
installs "$core $plugins" env CMAKE_INSTALL_MODE=ABS_SYMLINK cmake --install "$b"
installs "$core" cmake --build "$b" --config Release --target library/install
works cpack --config "$b/CPackConfig.cmake" -C Release -G TGZ
works tar tf parts.tar.gz
says libcounter.rdc.a libplugins.rdcgroup.so

if [[ $(cmake --help-property-list) == *INSTALL_PARALLEL* ]]; then
  GENERATOR="Ninja Multi-Config" configure project "$b" "${options[@]}" -DPARALLEL=ON
  installs "$core $plugins" cmake --build "$b" --config Release --target install/parallel
  installs "$core $plugins" cmake --install "$b" --config Release
  same 4 "$(grep -c /prefix/ "$b/install_manifest.txt")"
else
  skip "INSTALL_PARALLEL needs CMake 3.30"
fi
