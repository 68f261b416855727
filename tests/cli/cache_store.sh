#!/bin/bash
# The cache is bounded, checksummed and shareable, and trouble with it only costs time.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter
fake_toolkit
link() { rdclink link -o image.o -arch=sm_90 "-Xnvlink=-kernels-used=$1" counter.o; }
stat_of() { rdclink cache stats | sed -n "s/^$1: *\([0-9]*\).*/\1/p"; }
mkdir -m 777 "$RDCLINK_CACHE_DIR"
umask 077
link counter && cp image.o expected.o && link counter
same "1 1 1" "$(stat_of entries) $(stat_of hits) $(stat_of misses)"
entry=$(echo "$RDCLINK_CACHE_DIR"/*.entry)
same 666 "$(stat -c %a "$entry" "$RDCLINK_CACHE_DIR"/{hits,locks} | sort -u)"

for damage in "truncate -s -1" "truncate -s 0" "sed -i s/ELF/ELG/" "sed -i s/module/nodule/"; do
  $damage "$entry"
  nvlink_runs 1 link counter && silent
  cmp expected.o image.o
done

# The least recently used goes first.
size=$(stat_of size)
export RDCLINK_CACHE_SIZE=$((size * 5 / 2))
link ounter && sleep 0.05 && link counter && sleep 0.05 && link unter
same 2 "$(stat_of entries)"
nvlink_runs 0 link counter
nvlink_runs 1 link ounter
RDCLINK_CACHE_SIZE=1K nvlink_runs 1 link nter
same 0 "$(stat_of entries)"
RDCLINK_CACHE_SIZE=lots works link counter
says "RDCLINK_CACHE_SIZE is lots"

echo mine >"$RDCLINK_CACHE_DIR/notes"
rdclink cache clear
same "0 0 mine" "$(stat_of entries) $(stat_of hits) $(cat "$RDCLINK_CACHE_DIR/notes")"

for folder in /proc/nowhere "$PWD/counter.o"; do
  RDCLINK_CACHE_DIR=$folder nvlink_runs 1 link counter && silent
  cmp expected.o image.o
done
