#!/bin/bash
# Builds random projects with the stock tools and with rdclink, and compares. --help lists the options.
# BUILD names the build folder, and STORE that of compiled objects.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
[[ -z ${STORE:-} ]] || STORE=$(realpath -m "$STORE")
work=$(mktemp -d)
if [[ " $* " == *" --keep "* ]]; then echo "kept in $work"; else trap 'rm -rf "$work"' EXIT; fi
cd "$work"
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
host_object
export STORE CUDA_LIB
PYTHONPATH=$TESTS/graphs python3 -B "$TESTS/stock/compare.py" "$@" || exit
