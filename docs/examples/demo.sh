#!/bin/bash
# demo.sh BUILD: builds the CMake example with the rdclink in BUILD, and runs it.
set -euo pipefail
build=$(realpath "$1")
demo=$build/demo
PATH=$PATH:/usr/local/cuda/bin

# With its PTX, this also runs on every later GPU.
cmake -S "$(dirname "$0")/cmake" -B "$demo" -DCMAKE_PREFIX_PATH="$build" --log-level=WARNING -DCMAKE_CUDA_ARCHITECTURES=75
cmake --build "$demo"
printf '\nWhat was linked:\n'
"$build/rdclink" inspect "$demo/run"
"$build/rdclink" check "$demo/run"
printf '\nRunning %s:\n' "$demo/run"
# Without a GPU, it says that no kernel ran.
"$demo/run" || ! nvidia-smi -L >/dev/null 2>&1
