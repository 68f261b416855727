#!/bin/bash
# Whichever part of a table is damaged, the program says so and goes on.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
cp libcounter.so sound.so
read -r start size < <(readelf -sW sound.so | awk '$8 == "rdclink_own_table" { print $2, $3 }')
for ((at = 3; at < size; at += 8)); do
  cp sound.so libcounter.so
  printf '\x7f' | dd of=libcounter.so bs=1 seek=$((16#$start + at)) conv=notrunc status=none
  ! cmp -s sound.so libcounter.so || continue
  works ./run
  says "libcounter.so will fail" "its rdclink table is damaged"
  fails rdclink inspect libcounter.so
  says "libcounter.so: its rdclink table is damaged"
done
computes error ./run left

objcopy --remove-section .note.rdclink sound.so libcounter.so
works ./run
says "ELF notes were removed"
