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
