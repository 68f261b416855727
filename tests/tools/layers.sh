#!/bin/bash
# Checks that includes point down the list of folders in docs/architecture.md, and that no files of
# the planner or the registration code use each other in a circle.
set -euo pipefail
cd "$(dirname "$0")/../.."
above=none status=0
# shellcheck disable=SC2013,SC2016
for folder in $(sed -n '/^## The folders/,$s/^| `\([a-z/]*\)` |.*/\1/p' docs/architecture.md); do
  if grep -rnsE "^#include \"($above)/" {src,include}/"$folder" | grep .; then status=1; fi
  above+="|$folder"
done
# A file and its header count as one. tsort fails on a circle.
grep -r '^#include "' {src,include}/{plan,runtime} | sed -E 's,^[a-z]*/(.*)\.[ch]:#include "(.*)\.h",\1 \2,' |
  tsort >/dev/null || status=1
exit $status
