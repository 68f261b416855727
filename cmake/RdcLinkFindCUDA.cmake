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
  get_property(shares GLOBAL PROPERTY RDCLINK_FIND_CUDA_SHARES)
  if(shares AND CUDA_VERSION VERSION_GREATER_EQUAL 13 AND
     NOT "${nvcc_flags};${CUDA_NVCC_FLAGS};${_cuda_wrap_options}" MATCHES "device-entity-has-hidden-visibility")
    set(nvcc_flags ${nvcc_flags} -device-entity-has-hidden-visibility=false PARENT_SCOPE)
  endif()
endfunction()

# The target lists `output` among its sources. A static library gets a real device link if its own
# objects allow one, since plain host linkers rely on that. Everything else is left to wrap.
function(_rdclink_find_cuda_link output target options objects)
  if(NOT objects)
    return()
  endif()
  cuda_get_sources_and_options(unused unused options ${options})
  set_property(GLOBAL PROPERTY "RDCLINK_FIND_CUDA_${target}" ON)
  set_property(GLOBAL PROPERTY "RDCLINK_FIND_CUDA_OPTIONS_${target}" ${CUDA_NVCC_FLAGS} ${options})
  set(type STATIC_LIBRARY)
  if(TARGET "${target}")
    set_property(GLOBAL APPEND PROPERTY RDCLINK_FIND_CUDA_TARGETS "${target}")
    _rdclink_get("${target}" TYPE type)
  endif()
  set(link "")
  if(type STREQUAL "STATIC_LIBRARY")
    set(link "${RDCLINK_EXECUTABLE}" link "--nvcc=${CUDA_NVCC_EXECUTABLE}" -o "${output}" ${objects})
  endif()
  set(compiler "${CMAKE_CXX_COMPILER}")
  if(NOT compiler)
    set(compiler "${CMAKE_C_COMPILER}")
  endif()
  set_source_files_properties("${output}" PROPERTIES EXTERNAL_OBJECT ON GENERATED ON)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dlink=${link}" "-Dcompiler=${compiler}" "-Doutput=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RdcLinkFindCUDAScript.cmake"
    DEPENDS ${objects} COMMENT "Preparing the device code of ${target}" VERBATIM)
endfunction()
