#!/bin/bash
# Checks that includes point down the list of folders in docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
above=none status=0
# shellcheck disable=SC2013,SC2016
for folder in $(sed -n '/^## The folders/,$s/^| `\([a-z]*\)` |.*/\1/p' docs/architecture.md); do
  if grep -rnsE "^#include \"($above)/" {src,include}/"$folder" | grep .; then status=1; fi
  above+="|$folder"
done
exit $status
