# The package works last, at the top of the project. But install rules belong to a directory, and an
# imported target is visible only in the one that made it and below.

function(_rdclink_directories_under directory result)
  set(all "${directory}")
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _rdclink_directories_under("${child}" more)
    list(APPEND all ${more})
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# Runs `code` in a directory, even a finished one, which cmake_language(DEFER) refuses. Reading a
# directory's variable calls its watcher there. Such calls do not nest.
function(_rdclink_run_in directory code)
  _rdclink_global(RDCLINK_WATCHING watching)
  if(NOT watching)
    set_property(GLOBAL PROPERTY RDCLINK_WATCHING ON)
    variable_watch(_rdclink_doorbell _rdclink_run_pending)
  endif()
  set_property(GLOBAL PROPERTY RDCLINK_PENDING "${code}")
  get_directory_property(unused DIRECTORY "${directory}" DEFINITION _rdclink_doorbell)
endfunction()

function(_rdclink_run_pending)
  _rdclink_global(RDCLINK_PENDING code)
  set_property(GLOBAL PROPERTY RDCLINK_PENDING "")
  cmake_language(EVAL CODE "${code}")
endfunction()

# An imported target that is out of sight has a HOME, the directory in which to ask about it.
function(_rdclink_look_for names directory)
  list(FILTER names INCLUDE REGEX "^[A-Za-z0-9_][A-Za-z0-9_.:+-]*$")
  foreach(name IN LISTS names)
    _rdclink_fact("${name}" HOME home)
    if(NOT home AND NOT TARGET "${name}")
      _rdclink_run_in("${directory}" "_rdclink_note_home(${name})")
    endif()
  endforeach()
endfunction()

function(_rdclink_note_home name)
  if(TARGET "${name}")
    _rdclink_real_name("${name}" real)
    set_property(GLOBAL PROPERTY "RDCLINK_HOME_${name}" "${CMAKE_CURRENT_BINARY_DIR}")
    set_property(GLOBAL PROPERTY "RDCLINK_HOME_${real}" "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
endfunction()

function(_rdclink_get_at_home target property result)
  _rdclink_fact("${target}" HOME home)
  _rdclink_run_in("${home}" "_rdclink_answer(${target} ${property})")
  _rdclink_global(RDCLINK_ANSWER value)
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

function(_rdclink_answer target property)
  _rdclink_get("${target}" "${property}" value)
  set_property(GLOBAL PROPERTY RDCLINK_ANSWER "${value}")
endfunction()

# file(GENERATE) in the target's directory, where its expressions may name imported targets.
function(_rdclink_generate target file text)
  _rdclink_get("${target}" BINARY_DIR directory)
  _rdclink_run_in("${directory}"
    "file(GENERATE OUTPUT [===[${file}]===] CONTENT [===[\n${text}]===] TARGET ${target})")
endfunction()
