#!/bin/bash
# The examples build, and a device-only edit reaches their programs.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_example() {
  rm -rf examples && cp -r "$TESTS/../docs/examples" . && cd "examples/$1"
  "$2"
  works "${@:4}"
  registers "image: consume factor" "$3"
  computes "the kernel computed 42" "$3"
  before=$(sha1sum <"$3")
  sed -i 's/x \* factor/x * factor + 1/' ../sources/provider.cu
  works "${@:4}"
  [[ $(sha1sum <"$3") != "$before" ]] || fail "the edit did not reach the program"
  works rdclink check "$3" && silent
  computes "the kernel computed 43" "$3"
  cd ../..
}
check_example make true ./run make

set_up_meson() { works meson setup build --native-file rdclink.ini; }
! have meson || check_example meson set_up_meson build/run ninja -C build

mkdir demo && cp -r "$BUILD/rdclink" "$BUILD/share" demo
works "$TESTS/../docs/examples/demo.sh" demo
says "its image covers libprovider.so"
if has_gpu; then says "the kernel computed 42"; else says "no kernel ran"; fi
