#!/bin/bash
# Over seeded random link lines, the linked code is nvcc's: same symbols, same machine code.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

archs=("-gencode=arch=compute_80,code=[sm_80,compute_80]" "-gencode=arch=compute_90,code=sm_90")
for kind in plain debug lto; do
  case $kind in
  plain) flags=("${archs[@]}") ;;
  debug) flags=(-arch=sm_90 -G) ;;
  lto) flags=("-gencode=arch=compute_90,code=lto_90") ;;
  esac
  mkdir $kind
  for i in 0 1 2 3; do
    cu "m$i" -DINDEX=$i -DPREVIOUS=$((i / 2)) "${flags[@]}" <"$TESTS/fixtures/varied.cu"
    mv "m$i.o" $kind
  done
done
whole_toolkit
python3 "$TESTS/tools/differential.py" "$PWD/view/bin/nvcc" "${ROUNDS:-40}"
