#!/bin/bash
# No variable or cache entry of the project's reaches the package, and none of the package's stays behind.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(guest LANGUAGES C CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
if(DEFINED NAMES)
  include("${NAMES}")
endif()
get_cmake_property(BEFORE VARIABLES)
find_package(RdcLink REQUIRED)
rdclink_enable()

add_subdirectory(sub)
add_library(lower STATIC pure.cu)
add_library(upper STATIC user.cu)
target_link_libraries(upper PRIVATE lower counter)
set_target_properties(lower upper PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
add_library(plugin MODULE user.cu)
add_executable(run host.c)
add_executable(unresolved host.c)
set_target_properties(unresolved PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
set_target_properties(run PROPERTIES RDCLINK_IGNORE "lower;libother.so")
target_link_libraries(plugin PRIVATE counter)
target_link_libraries(run PRIVATE upper other $<$<CONFIG:Release>:counter>)
target_link_libraries(unresolved PRIVATE counter)
rdclink_group(plugins TARGETS plugin)
rdclink_add_device_link(OUTPUT step.o INPUTS counter)
add_custom_target(step DEPENDS step.o)

get_cmake_property(AFTER VARIABLES)
list(REMOVE_ITEM AFTER BEFORE ${BEFORE})
list(FILTER AFTER EXCLUDE REGEX "^(RDCLINK|RdcLink|CMAKE)_")
message(STATUS "Left behind: [${AFTER}]")
EOF
mkdir project/sub
cat >project/sub/CMakeLists.txt <<'EOF'
add_library(imported INTERFACE IMPORTED)
add_library(counter SHARED ../counter.cu)
target_link_libraries(counter PRIVATE imported)
target_link_options(counter INTERFACE "$<$<LINK_LANGUAGE:CUDA>:$<DEVICE_LINK:SHELL:-Xnvlink -w>>")
install(TARGETS counter)
EOF
generated() {
  ninja -C b -t commands all step
  find b/CMakeFiles/rdclink b/{,sub/}cmake_install.cmake -type f | sort | xargs cat
}
package=$(dirname "$(rdclink --cmake-include)")
options=(-UCMAKE_PROJECT_INCLUDE -DRdcLink_DIR="$package" -DCMAKE_BUILD_TYPE=Release)

configure project b "${options[@]}"
configure project b "${options[@]}" --warn-uninitialized --check-system-vars
says "Left behind: []"
same "" "$(grep -A1 'Warning.* at .*/RdcLink' out || true)"
generated >expected

# Every word of the package could be a local name, alone or before the name of a target.
cat "$package"/*.cmake | grep -oE '\b[a-z][A-Za-z0-9_]*' | sort -u |
  sed -E 's/.*_$/&run\n&counter\n&plugin/' |
  sed 's/.*/set(& --from-the-cache CACHE STRING "")\nset(& --from-the-project)/' >names.cmake
configure project b "${options[@]}" -DNAMES="$PWD/names.cmake"
generated | diff expected -

configure project b "${options[@]}" -DNAMES="$PWD/names.cmake" -DRDCLINK_MODE=warn --warn-uninitialized --check-system-vars
says "rdclink: the device link of"
never_says --from-the
same "" "$(grep -E 'Warning \(.*\) at .*/RdcLink' out || true)"

# Here the package runs inside the macros of FindCUDA.
mkdir legacy
cat >legacy/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.10)
project(legacy LANGUAGES CXX)
find_package(CUDA REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
include("${NAMES}" OPTIONAL)
cuda_add_library(pure STATIC ../project/pure.cu)
cuda_add_library(counter SHARED ../project/counter.cu)
cuda_add_executable(run ../project/user.cu)
target_link_libraries(run counter pure)
EOF
generated_for_find_cuda() {
  configure legacy old -UCMAKE_CUDA_COMPILER -DNAMES="$PWD/$1" --warn-uninitialized --check-system-vars
  same "" "$(grep 'Warning.* at .*/RdcLink' out || true)"
  ninja -C old -t commands
  find old/CMakeFiles/{rdclink,*.dir} -type f | sort | xargs cat
}
# The module has no defence of its own names.
module=$(sed -n 's/^CMAKE_ROOT:INTERNAL=//p' b/CMakeCache.txt)/Modules/FindCUDA.cmake
grep -oE '[$][{][a-z_]+' "$module" | sed 's/^../set(/; s/$/ /' | grep -vFf - names.cmake >others.cmake
generated_for_find_cuda none.cmake >expected
generated_for_find_cuda others.cmake >actual
diff expected actual
