#!/bin/bash
# Links random programs with device LTO, by nvcc and by rdclink, and compares. --help lists the options.
# BUILD names the build folder.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
work=$(mktemp -d)
if [[ " $* " == *" --keep "* ]]; then echo "kept in $work"; else trap 'rm -rf "$work"' EXIT; fi
cd "$work"
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
export CUDA_LIB
PYTHONPATH=$TESTS/graphs python3 -B "$TESTS/programs/programs.py" "$@" || exit
