# The flags that rdclink adds to compiles of CUDA, unless the project gives them itself.

# CUDA 13 hides the host side of kernels and variables, even where they are only declared.
function(_rdclink_unhide target condition)
  _rdclink_fact("${target}" CUDA cuda)
  _rdclink_fact("${target}" FLAGS flags)
  _rdclink_get("${target}" RDCLINK_SEPARATE separate)
  _rdclink_variable("${target}" CMAKE_CUDA_COMPILER_VERSION version)
  if(cuda AND NOT separate AND version VERSION_GREATER_EQUAL 13 AND NOT flags MATCHES "device-entity-has-hidden-visibility")
    set_property(TARGET "${target}" APPEND PROPERTY COMPILE_OPTIONS
      "$<$<AND:${condition},$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>:-device-entity-has-hidden-visibility=false>")
  endif()
endfunction()

# Only at generation is the type of another directory's imported target known.
function(_rdclink_unhide_for_unseen target)
  _rdclink_fact("${target}" UNSEEN unseen)
  _rdclink_fact("${target}" CODE code)
  if(NOT unseen OR NOT code)
    return()
  endif()
  set(condition "$<OR:0")
  foreach(name IN LISTS unseen)
    string(APPEND condition ",$<STREQUAL:$<$<TARGET_EXISTS:${name}>:$<TARGET_PROPERTY:${name},TYPE>>,SHARED_LIBRARY>")
  endforeach()
  _rdclink_unhide("${target}" "${condition}>")
endfunction()

# A module's id holds the path of its source and the first symbol that it exports. Without such a
# symbol nvcc takes a random number, which -frandom-seed replaces. So the seed has to tell apart
# only the targets and builds of one source. It has no absolute path, which would defeat ccache.
function(_rdclink_seed_option target nvcc result)
  set(${result} "" PARENT_SCOPE)
  _rdclink_global("RDCLINK_TAKES_SEED_${nvcc}" takes)
  if(takes STREQUAL "")
    execute_process(COMMAND "${nvcc}" --help OUTPUT_VARIABLE help ERROR_QUIET)
    string(FIND "${help}" "--frandom-seed" place)
    string(COMPARE NOTEQUAL "${place}" -1 takes)
    set_property(GLOBAL PROPERTY "RDCLINK_TAKES_SEED_${nvcc}" ${takes})
  endif()
  if(takes)
    file(RELATIVE_PATH build "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
    string(MD5 seed "${build}/${target}")
    set(${result} "-frandom-seed=s${seed}" PARENT_SCOPE)
  endif()
endfunction()

function(_rdclink_seed target)
  _rdclink_fact("${target}" CUDA cuda)
  _rdclink_fact("${target}" CODE code)
  _rdclink_fact("${target}" FLAGS flags)
  if(cuda AND code AND NOT flags MATCHES "frandom-seed")
    _rdclink_nvcc(nvcc)
    _rdclink_seed_option("${target}" "${nvcc}" option)
    set_property(TARGET "${target}" APPEND PROPERTY COMPILE_OPTIONS
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${option}>")
  endif()
endfunction()
