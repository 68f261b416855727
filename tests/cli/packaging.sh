#!/bin/bash
# The installed prefix, the packages and FetchContent all work outside the checkout.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

source=$(realpath "$TESTS/..")
[[ -e /usr/include/archive.h ]] || { skip "no headers to build rdclink with" && exit 77; }
needs dpkg-query
counter
try_prefix() {
  local program=$1/bin/rdclink
  [[ $("$program" --cmake-include) == "$PWD/$1"/* ]] || fail "it uses another prefix's package"
  "$program" link -o image.o counter.o
  same "$(c++ --version)" "$("$program-c++" --version)"
  works "$program" run true
  grep -q '^.TH RDCLINK 1' < <(zcat -f "$1"/share/man/man1/rdclink.1*)
  python3 "$TESTS/tools/manual.py" links "$1/share/doc/rdclink"
  # shellcheck disable=SC2016
  printf 'find_package(RdcLink REQUIRED)\nmessage("${RDCLINK_EXECUTABLE}")\n' >find.cmake
  same "$PWD/$program" "$(cmake -DCMAKE_PREFIX_PATH="$PWD/$1" -P find.cmake 2>&1)"
}
mkdir checkout && cp -r "$source"/{Makefile,LICENSE,README.md,src,include,cmake,docs} checkout
git -C checkout init -q && git -C checkout add . && git -C checkout -c user.name=test -c user.email=test@example.invalid commit -qm test

project <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(fetching LANGUAGES C)
include(FetchContent)
FetchContent_Declare(rdclink GIT_REPOSITORY "${URL}" GIT_TAG "${TAG}" SOURCE_SUBDIR cmake)
FetchContent_MakeAvailable(rdclink)
rdclink_enable()
add_executable(run host.c)
target_compile_definitions(run PRIVATE _GNU_SOURCE)
target_link_libraries(run "${COUNTER}")
EOF
library counter counter.o
configure project "fetch build" -UCMAKE_PROJECT_INCLUDE -DURL="file://$PWD/checkout" \
  -DTAG="$(git -C checkout rev-parse HEAD)" -DCOUNTER="$PWD/libcounter.so"
build "fetch build" -v
says _deps/rdclink-build
registers "image: count counter_kernel" "fetch build/run" counter

# That build serves for the packages too.
built=$(echo fetch*/_deps/rdclink-build/rdclink)
cp -r checkout/{LICENSE,README.md,docs} "$built"
works make -C "$built" install dist wheel DESTDIR="$PWD/stage" PREFIX=/opt/rdclink
mv stage/opt/rdclink "moved prefix"
mkdir unpacked && tar -xf "$built"/build/rdclink-*.tar.gz -C unpacked --strip-components=1
if have dpkg-deb; then
  works make -C "$built" deb
  dpkg-deb -x "$built"/build/rdclink_*.deb root
  try_prefix root/usr
fi
if python3 -m pip --version >/dev/null || ! skip "no pip"; then
  works python3 -m pip install --no-index --prefix piped "$built"/build/rdclink-*.whl
  try_prefix "$(dirname "$(dirname "$(find piped -name rdclink -type f)")")"
fi
for program in unpacked/bin/rdclink "$built"/build/{wheel,deb/usr}/bin/rdclink; do
  [[ ! -e $program ]] || same "" "$(dynamic NEEDED "$program")"
done

# Each package has the terms of the libraries in its program, and the source to link that again with.
for terms in {unpacked,"$built"/build/{wheel,deb/usr}}/share/doc/rdclink/licences; do
  [[ -d ${terms%/*} ]] || continue
  for library in glibc elfutils libarchive nettle jansson; do
    grep -q "^  $library [0-9]" "$terms/README" || fail "$terms/README lacks $library"
    grep -qi copyright "$terms/$library"
  done
  grep -q "GNU LESSER GENERAL PUBLIC LICENSE" "$terms"/texts/LGPL-2.1 && grep -q "Version 3" "$terms"/texts/LGPL-3
  mkdir -p relink && tar -xf "$terms/rdclink-source.tar.gz" -C relink
  diff -r checkout/src relink/src && works make -n -C relink build/rdclink-static
done

# As on a system that has only shared libraries.
# shellcheck disable=SC2016
forwarder tools/cc "$(command -v cc)" '[[ $1 != -print-file-name=* ]] || exec echo "${1#*=}"'
rm "$built/build/rdclink"
PATH=$PWD/tools:$PATH works make -C "$built"
[[ $(dynamic NEEDED "$built/build/rdclink") == *libarchive.so* ]] || fail "it has no shared libarchive"
works "$built/build/rdclink" link -o image.o counter.o
rm -rf "fetch build" checkout
try_prefix "moved prefix"
try_prefix unpacked
