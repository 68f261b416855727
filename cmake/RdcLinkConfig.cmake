# find_package(RdcLink). docs/cmake.md describes the functions.
if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "rdclink needs CMake 3.22 or newer")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Beside the package in a build folder, in bin under a prefix, or in a checkout's build folder.
find_program(RDCLINK_EXECUTABLE rdclink
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
        "${CMAKE_CURRENT_LIST_DIR}/../build"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The rdclink program")
set(RDCLINK_MODE link CACHE STRING "link, or warn to change nothing and report dropped libraries")
if(DEFINED ENV{RDCLINK_NO_IMAGE})
  option(RDCLINK_NO_IMAGE "Shared libraries get no image of their own" ON)
endif()
if(DEFINED ENV{RDCLINK_LTO})
  option(RDCLINK_LTO "Device LTO for all relocatable device code that can take it" ON)
endif()
mark_as_advanced(RDCLINK_EXECUTABLE)
if(NOT RDCLINK_MODE MATCHES "^(link|warn)$")
  message(FATAL_ERROR "RDCLINK_MODE is '${RDCLINK_MODE}': it must be link or warn")
endif()

foreach(_rdclink_part Properties Directories Toolkit Commands Graph Study LTO Options Ignore Compile Targets Static Install FindCUDA)
  include("${CMAKE_CURRENT_LIST_DIR}/RdcLink${_rdclink_part}.cmake")
endforeach()
unset(_rdclink_part)
cmake_policy(POP)
