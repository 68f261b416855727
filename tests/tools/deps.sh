#!/bin/bash
# deps.sh [all]: installs those Debian or Ubuntu packages that are missing, to build rdclink and run
# its tests. With `all`, also what the optional tests, the fuzzers and the linters use.
set -euo pipefail
missing=()
program() { command -v "$1" >/dev/null || missing+=("${2:-$1}"); }
library() { [[ $(gcc -print-file-name="$1" 2>/dev/null) == /* ]] || missing+=("$2"); }
package() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] || missing+=("$1"); }

for name in gcc g++ cmake python3 git; do program $name; done
program ninja ninja-build
[[ -x /usr/bin/time ]] || missing+=(time)
library libarchive.a libarchive-dev
library libelf.a libelf-dev
library libz.a zlib1g-dev
library libzstd.a libzstd-dev
library liblz4.a liblz4-dev
library libxxhash.a libxxhash-dev
library libjansson.a libjansson-dev
library liblzma.a liblzma-dev
library libbz2.a libbz2-dev
library libnettle.a nettle-dev
library libcmocka.so libcmocka-dev

if [[ ${1:-} == all ]]; then
  for name in clang clang-format clang-tidy shellcheck meson ccache mold gfortran strace patchelf; do program $name; done
  program libtool libtool-bin
  program ld.lld lld
  program llvm-ar llvm
  program mpicxx libopenmpi-dev
  program aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
  program qemu-aarch64 qemu-user
  for name in libclang-rt-dev python3-dev python3-setuptools; do package $name; done
fi

((${#missing[@]})) || exit 0
echo "Installing: ${missing[*]}"
if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get: install your system's equivalents of these, as docs/install.md says." >&2
  exit 1
fi
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
