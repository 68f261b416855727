# Runs during a build: writes `output` with `link` if that works, and otherwise as an empty object.
# The link of each program reports whatever stays wrong.
get_filename_component(folder "${output}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
set(status 1)
if(link)
  execute_process(COMMAND ${link} RESULT_VARIABLE status ERROR_QUIET)
endif()
if(NOT status EQUAL 0)
  execute_process(COMMAND "${compiler}" -x c -c /dev/null -o "${output}" COMMAND_ERROR_IS_FATAL ANY)
endif()
