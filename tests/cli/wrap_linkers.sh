#!/bin/bash
# The table survives every linker, with stripping and garbage collection.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
for linker in bfd gold lld mold; do
  have ld.$linker || continue
  flags=(-fuse-ld="$linker" "-Wl,--gc-sections,--as-needed,-z,defs" -s)
  library counter counter.o "${flags[@]}"
  library left left.o -lcounter "${flags[@]}"
  program run -lleft "${flags[@]}"
  registers "image: count counter_kernel left_kernel" ./run left
  silent
  works rdclink check run && silent
  computes "1 2" ./run left counter

  # The linker's own depfile names no file that is gone, and gains the private dependency.
  [[ $(ld.$linker --help) == *dependency-file* ]] || continue
  program run -lleft "${flags[@]}" -Wl,--dependency-file=run.d
  works cat run.d
  says libcounter.so host.o
  never_says cmake_device_link.o
  make -qf run.d run
done
