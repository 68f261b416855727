# A static library with CUDA_RESOLVE_DEVICE_SYMBOLS keeps CMake's own device link, which leaves out
# shared libraries and other resolved ones. A launcher script puts them back.

# Older launchers take no generator expressions, so the object's folder tells the configuration.
function(_rdclink_script_launcher target text)
  _rdclink_own_file("${target}.sh" script)
  _rdclink_generate("${target}" "${script}" "${text}")
  _rdclink_quote("${script}" quoted)
  if(script MATCHES "\\$<CONFIG>")
    string(REPLACE "$<CONFIG>" "\${folder##*/}" chosen "${quoted}")
    string(REPLACE "$<CONFIG>/" "" script "${script}")
    _rdclink_generate("${target}" "${script}" "for word; do
  folder=\${word%/cmake_device_link.o}
  [ \"$folder\" = \"$word\" ] || exec /bin/sh ${chosen} \"$@\"
done
exec \"$@\"\n")
    _rdclink_quote("${script}" quoted)
  endif()
  _rdclink_launcher("${target}" LINK launcher)
  string(STRIP "${launcher} /bin/sh ${quoted}" launcher)
  set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_LINK "${launcher}")
endfunction()

function(_rdclink_resolve_early target shares shared_code)
  set(shared "")
  set(resolved "")
  _rdclink_link_line("${target}" line)
  foreach(library IN LISTS line)
    _rdclink_get("${library}" TYPE type)
    _rdclink_get("${library}" CUDA_RESOLVE_DEVICE_SYMBOLS resolve)
    if(TARGET "${library}")
      set(file "$<TARGET_FILE:${library}>")
    else()
      _rdclink_imported_files("${library}" files)
      string(REGEX MATCH "[^;]+" file "${files}")
    endif()
    _rdclink_quote("${file}" file)
    if(type STREQUAL "SHARED_LIBRARY" AND library IN_LIST shared_code)
      string(APPEND shared " ${file}")
    elseif(type STREQUAL "STATIC_LIBRARY" AND resolve)
      string(APPEND resolved " --spare ${file}")
    endif()
  endforeach()
  if(NOT shares AND NOT resolved)
    return()
  endif()
  _rdclink_ignored_by("${target}" ignored)
  _rdclink_lto_option("${target}" lto)
  list(PREPEND ignored "${RDCLINK_EXECUTABLE}" wrap)
  _rdclink_quote_lines("${ignored}" wrap)
  string(REPLACE "\n" " " wrap "${wrap}${lto}")
  _rdclink_script_launcher("${target}" "case \" $* \" in *\" -dlink \"*) ;; *) exec \"$@\" ;; esac
exec ${wrap} ${resolved} \"$@\" ${shared}\n")
endfunction()
