#!/bin/bash
# Device LTO in parts gives one program: each variable once, and one address for each function.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

calls=(read_values write_values set_factor read_values read_row compare call launch read_managed alone crunch crunch)
values="1352 0 0 2799 1235 3 98 72 89 42 1080 1083"
pinned_calls=(read_statics write_values read_statics meet)

# check PARTS INPUT...: links a program, and runs it.
check() {
  works rdclink wrap --time -dlto -arch=sm_90 "${options[@]}" g++ host.o -o run -rdynamic -L. \
    "-Wl,-rpath,$PWD" "${@:2}" "${STATIC_CUDART[@]}"
  says "device LTO for sm_90 in $1"
  never_says warning
  [[ $(image_symbols run) == *static_kernel* ]] || fail "the image lacks a static kernel that the host launches"
  same "" "$(image_variables run | uniq -d)"
  computes "$values" ./run "${calls[@]}"
  [[ ! ${pinned:-} ]] || computes "46 0 83 11" ./run "${pinned_calls[@]}"
}
image_variables() {
  objcopy -O binary -j .nv_fatbin "$1" image.fatbin
  python3 - <<'EOF'
data = open("image.fatbin", "rb").read()
start = data.rindex(b"\x7fELF", 0, data.index(b"misaligner" if b"misaligner" in data else b"kept"))
open("image.cubin", "wb").write(data[start:])
EOF
  readelf -sW image.cubin 2>/dev/null | awk '$4 == "OBJECT" && $NF !~ /^\$/ { print $NF }' | sort | tee variables
  grep -qx plain variables || echo "missing"$'\n'"missing"
}
objects=(owner.o writer.o reader.o loner.o)
# Unless a number of parts is given, a call through a pointer leads to nvlink's own link.
options=(--lto-parts 9)
host_object

for name in owner writer reader loner; do lto_unit $name lto_90,compute_90; done
check "4 parts" "${objects[@]}"
library owner owner.o && library writer writer.o -lowner && library reader reader.o -lowner
check "4 parts" loner.o -Wl,--no-as-needed -lwriter -lreader -lowner
options=(--lto-parts 2 -maxrregcount=40 -Xptxas -O2)
check "2 parts" "${objects[@]}"
options=(--lto-parts 9)

# IR alone. The statics of functions, and shared memory behind a pointer, merge their users.
pinned=yes
for name in owner writer reader loner; do lto_unit $name lto_90 -DPINNED -lineinfo; done
check "3 parts" "${objects[@]}"
[[ $(readelf -SW image.cubin 2>/dev/null) == *.debug_line* ]] || fail "the image has no line information"

# Machine code calls the IR and shares its variables, and the other way round.
lto_unit reader sm_90 -DPINNED
check "2 parts" "${objects[@]}"
lto_unit reader lto_90 -DPINNED -lineinfo && lto_unit owner sm_90
check "2 parts" "${objects[@]}"
