# Which targets link which. Generator expressions cannot be evaluated yet, so a target counts as
# linked wherever its name appears. That errs toward `rdclink wrap`, which sees the real link line
# and passes on what does not concern it.

function(_rdclink_targets_under top result)
  _rdclink_directories_under("${top}" directories)
  set(targets "")
  foreach(directory IN LISTS directories)
    get_directory_property(more DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    list(APPEND targets ${more})
  endforeach()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

# The targets that these properties of `target` name, and in `others` the rest of their items. An
# imported target of another directory is in both, since its name may mean something else here.
function(_rdclink_links target properties result others)
  set(found "")
  set(rest "")
  foreach(property IN LISTS properties)
    _rdclink_get("${target}" ${property} items)
    if(property MATCHES "SOURCES")
      string(REGEX MATCHALL "TARGET_OBJECTS:[^>]+" items "${items}")
    endif()
    string(REGEX REPLACE "::@[^;]*|\\$<(CONFIG|BOOL|[A-Z_]*_ID|[A-Z]+_LANGUAGE|TARGET_EXISTS):[^<>]*>" "" items "${items}")
    string(REGEX REPLACE "\\$<[A-Z_01]*:?|^TARGET_OBJECTS:|;TARGET_OBJECTS:|>:?|," ";" items "${items}")
    foreach(item IN LISTS items)
      _rdclink_fact("${item}" HOME home)
      if(NOT TARGET "${item}" AND item MATCHES "^(-l|[^-:])")
        list(APPEND rest "${item}")
      endif()
      if(home OR TARGET "${item}")
        _rdclink_real_name("${item}" item)
        list(APPEND found "${item}")
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
  set(${others} "${rest}" PARENT_SCOPE)
endfunction()

# The targets on the link line of `target`, which leaves out the private ones of shared libraries.
function(_rdclink_link_line target result)
  _rdclink_links("${target}" "LINK_LIBRARIES;INTERFACE_LINK_LIBRARIES;SOURCES" queue others)
  set(line "")
  while(NOT queue STREQUAL "")
    list(POP_FRONT queue next)
    if(NOT next IN_LIST line AND NOT next STREQUAL target)
      list(APPEND line "${next}")
      _rdclink_links("${next}" "INTERFACE_LINK_LIBRARIES;INTERFACE_SOURCES" more others)
      list(APPEND queue ${more})
    endif()
  endwhile()
  set(${result} "${line}" PARENT_SCOPE)
endfunction()

# The targets whose INTERFACE properties may give `target` CUDA sources or options. The walk is slow,
# so it is left out where none does.
function(_rdclink_option_providers target result)
  _rdclink_global("RDCLINK_INHERITS_${target}" inherits)
  set(line "")
  if(inherits)
    _rdclink_link_line("${target}" line)
  endif()
  set(${result} "${line}" PARENT_SCOPE)
endfunction()

# What a target adds to a device link, as generator expressions.
function(_rdclink_files_of target result)
  _rdclink_link_line("${target}" line)
  set(files "")
  foreach(each IN LISTS target line)
    _rdclink_get("${each}" TYPE type)
    if(type STREQUAL "OBJECT_LIBRARY" AND each STREQUAL target)
      list(APPEND files "$<TARGET_OBJECTS:${each}>")
    elseif(type MATCHES "^(STATIC|SHARED|UNKNOWN)_LIBRARY$")
      list(APPEND files "$<TARGET_FILE:${each}>")
    endif()
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# The facts live in global properties, since imported targets may not be visible everywhere:
#   NEEDS, USERS  its edges       CUDA  it compiles CUDA, with FLAGS
#   CODE          it has RDC      MAYBE it may have      SHARED  it is, or names, a shared library with RDC
#   CXX_RDC       its C++ is compiled to RDC      UNHIDES  other binaries may name its kernels
#   LTO           when its device link is to optimize
#   LENDS         it is a program whose plugins use its code      PROGRAM  the one that it links to
#   UNSEEN        imported targets of other directories that it links
#   PROVIDES      it passes on CUDA sources or options      INHERITS  it may get some
macro(_rdclink_fact target fact result)
  _rdclink_global("RDCLINK_${fact}_${target}" ${result})
endmacro()
macro(_rdclink_note target fact value)
  set_property(GLOBAL APPEND PROPERTY "RDCLINK_${fact}_${target}" "${value}")
endmacro()

# `start` and all that follow from it along the edges NEEDS or USERS. The walk does not go on past a
# target whose type matches `barrier`.
function(_rdclink_spread start edges barrier result)
  set(reached "")
  while(NOT start STREQUAL "")
    list(POP_FRONT start next)
    if(DEFINED "_rdclink_seen_${next}")
      continue()
    endif()
    set("_rdclink_seen_${next}" ON)
    list(APPEND reached "${next}")
    _rdclink_get("${next}" TYPE type)
    if(NOT type MATCHES "${barrier}")
      _rdclink_fact("${next}" ${edges} more)
      list(APPEND start ${more})
    endif()
  endwhile()
  set(${result} "${reached}" PARENT_SCOPE)
endfunction()

function(_rdclink_having fact targets result)
  set(found "")
  foreach(target IN LISTS targets)
    _rdclink_fact("${target}" ${fact} value)
    if(value)
      list(APPEND found "${target}")
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
