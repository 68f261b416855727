#!/bin/bash
# Tests random graphs of libraries in a temporary folder. --help lists the options.
# BUILD names the build folder, STORE that of compiled fixtures, and RDCLINK_OLD an older rdclink.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
[[ -z ${STORE:-} ]] || STORE=$(realpath -m "$STORE")
[[ -z ${RDCLINK_OLD:-} ]] || RDCLINK_OLD=$(realpath -e "$RDCLINK_OLD")
work=$(mktemp -d)
if [[ " $* " == *" --keep "* ]]; then echo "kept in $work"; else trap 'rm -rf "$work"' EXIT; fi
cd "$work"
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

export -f spy stored fail
export TESTS STORE NVCC CUDA_LIB
python3 -B "$TESTS/graphs/graphs.py" "$@" || exit
