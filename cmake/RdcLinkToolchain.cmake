# `rdclink run` names this in CMAKE_TOOLCHAIN_FILE, the one file that CMake takes from the
# environment. The build folder remembers it, and CMAKE_PROJECT_INCLUDE stays the project's.

set(RDCLINK_TOOLCHAIN_FILE "$ENV{RDCLINK_SAVED_CMAKE_TOOLCHAIN_FILE}" CACHE STRING
  "The toolchain file that rdclink run found in the environment")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RDCLINK_TOOLCHAIN_FILE)

# The package does all that the shims do, so CMake is to find the real compilers.
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.22 AND DEFINED ENV{RDCLINK_SHIMS})
  string(REPLACE "$ENV{RDCLINK_SHIMS}:" "" _rdclink_path "$ENV{PATH}")
  set(ENV{PATH} "${_rdclink_path}")
  foreach(_rdclink_name CC CXX FC CUDACXX CUDAHOSTCXX NVCC PYTORCH_NVCC)
    if(DEFINED ENV{RDCLINK_GIVEN_${_rdclink_name}} AND "$ENV{${_rdclink_name}}" STREQUAL "$ENV{RDCLINK_GIVEN_${_rdclink_name}}")
      set(ENV{${_rdclink_name}} "$ENV{RDCLINK_SAVED_${_rdclink_name}}")
      if(NOT DEFINED ENV{RDCLINK_SAVED_${_rdclink_name}})
        unset(ENV{${_rdclink_name}})
      endif()
    endif()
  endforeach()
  unset(ENV{RDCLINK_SHIMS})
endif()

if(RDCLINK_TOOLCHAIN_FILE)
  # Where CMake would look for it.
  get_filename_component(_rdclink_path "${RDCLINK_TOOLCHAIN_FILE}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  if(NOT EXISTS "${_rdclink_path}")
    get_filename_component(_rdclink_path "${RDCLINK_TOOLCHAIN_FILE}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()
  set_property(CACHE RDCLINK_TOOLCHAIN_FILE PROPERTY VALUE "${_rdclink_path}")
  include("${RDCLINK_TOOLCHAIN_FILE}")
endif()

get_property(_rdclink_trying GLOBAL PROPERTY IN_TRY_COMPILE)
if(_rdclink_trying OR COMMAND _rdclink_reach_external_projects OR CMAKE_VERSION VERSION_LESS 3.22)
  return()
endif()

# They are configured during the build, which may run without `rdclink run`.
function(_rdclink_reach_external_projects)
  _rdclink_quote("${CMAKE_CURRENT_FUNCTION_LIST_FILE}" own)
  set(prefix "export CMAKE_TOOLCHAIN_FILE=${own}")
  if(RDCLINK_TOOLCHAIN_FILE)
    _rdclink_quote("${RDCLINK_TOOLCHAIN_FILE}" users)
    string(APPEND prefix " RDCLINK_SAVED_CMAKE_TOOLCHAIN_FILE=${users}")
  endif()
  foreach(name RDCLINK_LTO RDCLINK_NO_IMAGE)
    if(${name})
      string(APPEND prefix " ${name}=1")
    endif()
  endforeach()
  _rdclink_targets_under("${CMAKE_SOURCE_DIR}" targets)
  foreach(target IN LISTS targets)
    get_property(external TARGET "${target}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
    get_property(directory TARGET "${target}" PROPERTY BINARY_DIR)
    get_property(launcher DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
    string(FIND "${launcher}" "${prefix}" place)
    if(external AND place EQUAL -1)
      set_property(DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM "${prefix} && ${launcher}")
    endif()
  endforeach()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/RdcLinkInclude.cmake")
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _rdclink_reach_external_projects)
