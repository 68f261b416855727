# The flags that rdclink adds to compiles of CUDA, unless the project gives them itself.

# The flag whose name has `part`, if this nvcc takes it and the flags `given` lack it.
function(_rdclink_rdc_flag nvcc part given result)
  _rdclink_ask(flags flags "${nvcc}")
  list(FILTER flags INCLUDE REGEX "${part}")
  if(given MATCHES "${part}")
    set(flags "")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(_rdclink_unhide target condition)
  _rdclink_fact("${target}" CUDA cuda)
  _rdclink_fact("${target}" FLAGS flags)
  _rdclink_get("${target}" RDCLINK_SEPARATE separate)
  if(cuda AND NOT separate)
    _rdclink_nvcc(nvcc)
    _rdclink_rdc_flag("${nvcc}" device-entity-has-hidden-visibility "${flags}" flag)
    set_property(TARGET "${target}" APPEND PROPERTY COMPILE_OPTIONS
      "$<$<AND:${condition},$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>:${flag}>")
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
function(_rdclink_seed_option target nvcc given result)
  _rdclink_rdc_flag("${nvcc}" frandom-seed "${given}" flag)
  file(RELATIVE_PATH build "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
  string(MD5 seed "${build}/${target}")
  string(REPLACE SEED "${seed}" flag "${flag}")
  set(${result} "${flag}" PARENT_SCOPE)
endfunction()

function(_rdclink_seed target)
  _rdclink_fact("${target}" CUDA cuda)
  _rdclink_fact("${target}" CODE code)
  _rdclink_fact("${target}" FLAGS flags)
  if(cuda AND code)
    _rdclink_nvcc(nvcc)
    _rdclink_seed_option("${target}" "${nvcc}" "${flags}" option)
    set_property(TARGET "${target}" APPEND PROPERTY COMPILE_OPTIONS
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${option}>")
  endif()
endfunction()

# Only a compile's own command shows its architectures, and whether it can take LTO.
function(_rdclink_compile_for_lto target)
  _rdclink_fact("${target}" CUDA cuda)
  _rdclink_fact("${target}" CODE code)
  _rdclink_variable("${target}" RDCLINK_LTO lto)
  if(cuda AND code AND lto)
    _rdclink_quote("${RDCLINK_EXECUTABLE}" program)
    _rdclink_add_launcher("${target}" COMPILE "${program} compile --lto")
  endif()
endfunction()
