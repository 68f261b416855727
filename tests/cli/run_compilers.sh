#!/bin/bash
# run and the one-word compilers keep the user's choices, and are otherwise not to be seen.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

for query in --version -v -dumpfullversion; do
  same "$(cc $query 2>&1)" "$(rdclink-cc $query 2>&1)"
  same "$(c++ $query 2>&1)" "$(rdclink-c++ $query 2>&1)"
done
same "$(nvcc --version)" "$(rdclink-nvcc --version)"
same "$(nvcc --version)" "$(rdclink run nvcc --version)"
same "$(c++ --version)" "$(RDCLINK_CXX=rdclink-c++ rdclink-c++ --version)"
RDCLINK_CXX="'g++" fails rdclink-c++ --version && says RDCLINK_CXX
CXX="'g++" fails rdclink run true && says CXX
XDG_DATA_HOME=/dev/null/x fails rdclink run true && says /dev/null/x XDG_DATA_HOME

exits 7 rdclink run sh -c 'exit 7'
exits 127 rdclink run no-such-program && says no-such-program
same -15 "$(python3 -c 'import subprocess; print(subprocess.call(["rdclink", "run", "sh", "-c", "kill $$"]))')"
# shellcheck disable=SC2016
works rdclink run sh -c 'test -e "$(dirname "$(command -v nvcc)")/../bin/nvcc"'

counter && user left && host_object
library counter counter.o
link=(-shared left.o -L. -lcounter "-Wl,-rpath,$PWD" -o libleft.so)
linked_once() {
  same 1 "$(rdclink inspect --json libleft.so | python3 -c 'import json, sys; print(len(json.load(sys.stdin)["files"][0]["tables"]))')"
  rm libleft.so
}
works rdclink-c++ "${link[@]}" && linked_once
works rdclink run g++ "${link[@]}" && linked_once
works rdclink run rdclink run rdclink wrap g++ "${link[@]}" && linked_once

# A launcher, which searches PATH for its compiler, is kept by the word that a build records.
# shellcheck disable=SC2016
forwarder "my tools/launch" env 'echo "$*" >>launched'
recorded=$(CXX="'$PWD/my tools/launch' g++ -DCHOSEN" rdclink run rdclink run printenv CXX)
works "$recorded" "${link[@]}" && linked_once
grep -q '^g++ .*-DCHOSEN.* libleft.so' launched || fail "the launcher did not run"
# shellcheck disable=SC2016
XDG_DATA_HOME="$PWD/dé ta" works rdclink run sh -c '$CXX "$@"' - "${link[@]}" && linked_once

# A device link that is not told of the library leaves its work to the host link.
works rdclink-nvcc -dlink -arch=sm_90 -Xcompiler -fPIC left.o -o dlink.o && silent
works rdclink-c++ dlink.o host.o -rdynamic left.o -L. -lcounter "-Wl,-rpath,$PWD" -o run
registers "image: count counter_kernel left_kernel" ./run left
computes "1 2" ./run left counter
fails rdclink-c++ dlink.o host.o left.o -o run && says "undefined device symbol: next_count()"
fails rdclink-nvcc -dlink -arch=sm_90 missing.o -o dlink.o && says missing.o

# shellcheck disable=SC2016
forwarder logging/nvcc "$NVCC" 'echo "$*" >arguments'
compiled() { RDCLINK_NVCC=logging/nvcc works rdclink-nvcc --dryrun "$@" x.cu -o x.o && cp arguments out; }
for flag in -frandom-seed -device-entity-has-hidden-visibility; do
  if [[ $(nvcc --help) == *$flag* ]]; then
    compiled -dc && says "$flag="
    compiled -dc $flag=true && same 1 "$(grep -o -e $flag out | wc -l)"
  fi
  compiled -c && never_says $flag
done

# The host link, which takes the place of the device link, keeps its LTO.
counter -dlto && user left next_count -dlto
works rdclink-nvcc -dlink -dlto -arch=sm_90 counter.o left.o -o dlink.o
works rdclink-c++ host.o -rdynamic counter.o left.o dlink.o -o run "${STATIC_CUDART[@]}"
[[ $(image_symbols run) == *left_kernel* && $(image_symbols run) != *next_count* ]] || fail "next_count was not inlined"
