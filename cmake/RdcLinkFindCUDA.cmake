# The FindCUDA module writes its own commands while the project is read, so it cannot be changed
# afterwards. cuda_wrap_srcs reads CUDA_SEPARABLE_COMPILATION for each source, and that read calls
# this macro in its scope.
macro(_rdclink_find_cuda_compiles)
  if(COMMAND cuda_wrap_srcs AND DEFINED _cuda_build_shared_libs)
    _rdclink_take_over_find_cuda()
  endif()
endmacro()

# Sets nvcc_flags in the scope of cuda_wrap_srcs.
function(_rdclink_take_over_find_cuda)
  set_property(GLOBAL PROPERTY RDCLINK_NVCC "${CUDA_NVCC_EXECUTABLE}")
  function(cuda_link_separable_compilation_objects output target options objects)
    _rdclink_find_cuda_link("${output}" "${target}" "${options}" "${objects}")
  endfunction()
  # What links what is not known yet, so a program counts once any shared library has been seen.
  if(_cuda_build_shared_libs OR BUILD_SHARED_LIBS)
    set_property(GLOBAL PROPERTY RDCLINK_FIND_CUDA_SHARES ON)
  endif()
  _rdclink_global(RDCLINK_FIND_CUDA_SHARES shares)
  _rdclink_current(nvcc_flags added)
  _rdclink_current(_cuda_wrap_options options)
  if(shares AND CUDA_VERSION VERSION_GREATER_EQUAL 13 AND
     NOT "${added};${CUDA_NVCC_FLAGS};${options}" MATCHES "device-entity-has-hidden-visibility")
    set(nvcc_flags ${added} -device-entity-has-hidden-visibility=false PARENT_SCOPE)
  endif()
endfunction()

# The options of FindCUDA's own device link. It leaves out those after a keyword such as DEBUG.
function(_rdclink_find_cuda_options given result)
  _rdclink_current(CUDA_NVCC_FLAGS options)
  foreach(configuration IN LISTS CUDA_configuration_types)
    string(TOUPPER "${configuration}" configuration)
    foreach(flag IN LISTS CUDA_NVCC_FLAGS_${configuration})
      list(APPEND options "$<$<CONFIG:${configuration}>:${flag}>")
    endforeach()
  endforeach()
  set(_rdclink_general "")
  cuda_parse_nvcc_options(_rdclink_general ${given})
  list(APPEND options ${_rdclink_general})
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# The target lists `output` among its sources. A static library gets a real device link if its own
# objects allow one, since plain host linkers rely on that. Everything else is left to wrap.
function(_rdclink_find_cuda_link output target options objects)
  if(NOT objects)
    return()
  endif()
  set_property(GLOBAL PROPERTY "RDCLINK_FIND_CUDA_${target}" ON)
  _rdclink_find_cuda_options("${options}" options)
  set_property(GLOBAL PROPERTY "RDCLINK_FIND_CUDA_OPTIONS_${target}" "${options}")
  set(type STATIC_LIBRARY)
  if(TARGET "${target}")
    set_property(GLOBAL APPEND PROPERTY RDCLINK_FIND_CUDA_TARGETS "${target}")
    _rdclink_get("${target}" TYPE type)
  endif()
  set(link "")
  if(type STREQUAL "STATIC_LIBRARY")
    set(link "${RDCLINK_EXECUTABLE}" link "--nvcc=${CUDA_NVCC_EXECUTABLE}" -o "${output}" ${objects})
  endif()
  _rdclink_current(CMAKE_CXX_COMPILER compiler)
  if(NOT compiler)
    set(compiler "${CMAKE_C_COMPILER}")
  endif()
  set_source_files_properties("${output}" PROPERTIES EXTERNAL_OBJECT ON GENERATED ON)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dlink=${link}" "-Dcompiler=${compiler}" "-Doutput=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RdcLinkFindCUDAScript.cmake"
    DEPENDS ${objects} COMMENT "Preparing the device code of ${target}" VERBATIM)
endfunction()
