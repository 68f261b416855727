#!/bin/bash
# Identical links at once run nvlink once. Many at once are all right, even while the cache is trimmed.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter
fake_toolkit "sleep 0.3"
together() {
  local links=()
  for i in $(seq "$1"); do
    rdclink link -o "image$i.o" counter.o "-Xfatbin=--ident=$((i % $2))" &
    links+=($!)
  done
  for process in "${links[@]}"; do wait "$process"; done
}
nvlink_runs 1 together 8 1
for i in {2..8}; do cmp image1.o "image$i.o"; done

together 4 4
for i in 1 2 3 4; do cp "image$i.o" "expected$((i % 4)).o"; done
rdclink cache clear
while [[ ! -e stop ]]; do rdclink cache clear && sleep 0.2; done &
RDCLINK_CACHE_SIZE=12K works together 32 4
touch stop && wait
silent
for i in {1..32}; do cmp "expected$((i % 4)).o" "image$i.o"; done
