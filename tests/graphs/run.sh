#!/bin/bash
# Tests random graphs of libraries in a temporary folder. --help lists the options.
# BUILD names the build folder, STORE that of compiled fixtures, and RDCLINK_V1 an rdclink 1.0.0.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
[[ -z ${STORE:-} ]] || STORE=$(realpath -m "$STORE")
[[ -z ${RDCLINK_V1:-} ]] || RDCLINK_V1=$(realpath -e "$RDCLINK_V1")
work=$(mktemp -d)
if [[ " $* " == *" --keep "* ]]; then echo "kept in $work"; else trap 'rm -rf "$work"' EXIT; fi
cd "$work"
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

export -f spy stored fail
export TESTS STORE NVCC CUDA_LIB
python3 -B "$TESTS/graphs/graphs.py" "$@" || exit
