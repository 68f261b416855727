# Joins C files into one, with each of the project's headers in the place of its first #include.
function put(line,    header) {
  if (line !~ /^#include "/) {
    if (line != "#pragma once") print line
    return
  }
  header = "include/" substr(line, 11, length(line) - 11)
  if (!seen[header]++) while ((getline line < header) > 0) put(line)
}
{ put($0) }
