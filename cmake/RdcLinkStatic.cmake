# A static library with CUDA_RESOLVE_DEVICE_SYMBOLS keeps CMake's own device link, which leaves out
# shared libraries and other resolved ones. A launcher script puts them back.

# Resolved libraries join only where the link fails without them. Their modules would otherwise be
# in two images, which a plain host linker refuses if it meets both.
function(_rdclink_early_link_script first wrap shared resolved result)
  set(text "case \" $* \" in *\" -dlink \"*) ;; *) exec \"$@\" ;; esac\n")
  if(resolved)
    string(APPEND text "if said=$(${first} \"$@\" ${shared} 2>&1); then\n"
                       "  [ -z \"$said\" ] || printf '%s\\n' \"$said\" >&2\n  exit\nfi\n")
  endif()
  set(${result} "${text}exec ${wrap} \"$@\" ${shared} ${resolved}\n" PARENT_SCOPE)
endfunction()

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
  _rdclink_add_launcher("${target}" "/bin/sh ${quoted}")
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
      string(APPEND resolved " ${file}")
    endif()
  endforeach()
  if(NOT shares AND NOT resolved)
    return()
  endif()
  _rdclink_ignored_by("${target}" ignored)
  _rdclink_lto_option("${target}" lto)
  _rdclink_quote_lines("${RDCLINK_EXECUTABLE};wrap;${ignored}" wrap)
  string(REPLACE "\n" " " wrap "${wrap}${lto}")
  set(first "")
  if(shares)
    set(first "${wrap}")
  endif()
  _rdclink_early_link_script("${first}" "${wrap}" "${shared}" "${resolved}" text)
  _rdclink_script_launcher("${target}" "${text}")
endfunction()
