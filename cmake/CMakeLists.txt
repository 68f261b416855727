# For FetchContent, with SOURCE_SUBDIR cmake. Every link needs the program, so it is built while the
# project is configured, and for the build machine.
cmake_minimum_required(VERSION 3.22)

find_program(RDCLINK_MAKE NAMES gmake make REQUIRED NO_CMAKE_FIND_ROOT_PATH)
mark_as_advanced(RDCLINK_MAKE)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
# make cannot take paths with spaces, so it works on a copy, with relative names.
set(copy "${CMAKE_CURRENT_BINARY_DIR}/rdclink")
file(COPY ../Makefile ../src ../include ../cmake DESTINATION "${copy}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CC --unset=CFLAGS --unset=CPPFLAGS --unset=LDFLAGS
          --unset=MAKEFLAGS "${RDCLINK_MAKE}" -s -j${cores} BUILD=build
  WORKING_DIRECTORY "${copy}" RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Cannot build rdclink. Its README lists the libraries that it needs.\n${log}")
endif()
set(RdcLink_DIR "${copy}/build/share/cmake/RdcLink" CACHE PATH "The RdcLink package")
include("${RdcLink_DIR}/RdcLinkConfig.cmake")
