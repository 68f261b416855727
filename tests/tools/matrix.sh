#!/bin/bash
# Runs the cases and the CMake tests with each CMake and each CUDA. micromamba installs them under
# TOOLCHAINS, except a CUDA that is already on PATH.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
toolchains=${TOOLCHAINS:-$(realpath "${BUILD:-build}")/toolchains}

toolchain() {
  [[ -d $toolchains/$1/bin ]] || micromamba create -q -y -p "$toolchains/$1" -c conda-forge "${@:2}" >&2
  echo "$toolchains/$1/bin"
}

status=0
for cuda in ${CUDAS:-12.0 12.4 12.8 12.9 13.0 13.1 13.2}; do
  if [[ $(nvcc --version 2>/dev/null) == *"release $cuda,"* ]]; then
    cuda_bin=$(dirname "$(command -v nvcc)")
  else
    cuda_bin=$(toolchain "cuda$cuda" "cuda-version=$cuda" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static)
  fi
  for cmake in ${CMAKES:-3.22 4}; do
    cmake_bin=$(toolchain "cmake$cmake" "cmake=$cmake")
    echo "CUDA $cuda, $("$cmake_bin/cmake" --version | head -n 1)"
    PATH=$cmake_bin:$cuda_bin:$PATH "$tests/run.sh" "$tests"/cli/{case_*,cmake_*,toolkit_archs}.sh || status=1
  done
done
exit $status
