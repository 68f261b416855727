# Reads properties, and the variables that CMake documents. get_property unsets its result where a
# property is not set, and a cache entry of that name then shows through. These give "" instead.

function(_rdclink_get target property result)
  set(value "")
  if(TARGET "${target}")
    get_property(is_set TARGET "${target}" PROPERTY "${property}" SET)
    if(is_set)
      get_property(value TARGET "${target}" PROPERTY "${property}")
    endif()
  else()
    _rdclink_get_at_home("${target}" "${property}" value)
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

function(_rdclink_global property result)
  set(value "")
  get_property(is_set GLOBAL PROPERTY "${property}" SET)
  if(is_set)
    get_property(value GLOBAL PROPERTY "${property}")
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# A variable as the target's directory left it.
function(_rdclink_variable target name result)
  _rdclink_get("${target}" BINARY_DIR directory)
  get_directory_property(value DIRECTORY "${directory}" DEFINITION "${name}")
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# A variable as it is now, which need not be defined.
function(_rdclink_current name result)
  get_directory_property(value DEFINITION "${name}")
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

function(_rdclink_real_name name result)
  _rdclink_get("${name}" ALIASED_TARGET real)
  if(NOT real)
    set(real "${name}")
  endif()
  set(${result} "${real}" PARENT_SCOPE)
endfunction()
