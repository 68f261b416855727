# For CMAKE_PROJECT_INCLUDE: enables rdclink without an edit to the project.
if(NOT COMMAND rdclink_enable)
  include("${CMAKE_CURRENT_LIST_DIR}/RdcLinkConfig.cmake")
endif()
rdclink_enable()
