#!/bin/bash
# wrap stands in front of each usual compiler, and of launchers.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && host_object
for driver in gcc clang++ gfortran mpicxx "ccache g++" "cmake -E time g++" "env A=b g++"; do
  read -ra words <<<"$driver"
  have "${words[0]}" || continue
  rdclink wrap "${words[@]}" -shared counter.o -o libcounter.so -lstdc++
  rdclink wrap "${words[@]}" host.o left.o -rdynamic -o run -L. -lcounter "-Wl,-rpath,$PWD" -lstdc++
  registers "image: count counter_kernel left_kernel" ./run left
  computes "1 2" ./run left counter
done
