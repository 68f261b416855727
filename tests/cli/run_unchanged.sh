#!/bin/bash
# run changes nothing but the links: not a compiler's name, a cache's verdict or a module's identity.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

named() { basename "$(env "${@:2}" rdclink run printenv "$1")"; }
same g++ "$(named CXX -u CXX)"
same g++ "$(named CXX CXX="env g++ -m64")"
same gcc "$(named CC CC="$(command -v gcc)")"
same nvcc "$(named CUDACXX -u CUDACXX)"
forwarder llvm/clang++ g++
same clang++ "$(named CXX CXX=llvm/clang++)"
[[ $(named CXX CXX=llvm/clang++ XDG_DATA_HOME="$PWD/dé ta") == clang++* ]] || fail "the name is lost"

if have ccache; then
  export CCACHE_DIR=$PWD/ccache
  echo 'int main() { return RELEASE; }' >main.cpp
  # release FOLDER NUMBER: with that compiler installed there, the program must come from it.
  release() {
    forwarder "$1/g++" "$(command -v g++)" "set -- -Wp,-DRELEASE=$2 -O\$(($2 % 2)) \"\$@\""
    PATH=$PWD/$1:$PATH works rdclink run ccache g++ -c main.cpp
    g++ main.o -o main && exits "$2" ./main
  }
  release old 9 && release new 10 && release new 111
  PATH=$PWD/new:$PATH works rdclink run ccache g++ -c main.cpp
  ccache --print-stats | grep -qx 'direct_cache_hit.1' || fail "the cache does not serve"
fi

# shellcheck disable=SC2016
forwarder logging/nvcc "$NVCC" '[[ $* != *x.cu* ]] || { grep -o "random-seed=[^ ]*" <<<"$*"; exit; }'
seed() { (cd "$1" && RDCLINK_NVCC=$OLDPWD/logging/nvcc rdclink-nvcc -dc ../x.cu "${@:2}"); }
if [[ $(nvcc --help) == *-frandom-seed* ]]; then
  mkdir a b && touch x.cu
  same "$(seed a)" "$(seed a -O2)"
  same 5 "$({ seed a -o v.o && seed b -o v.o && seed a -o v.o -D WIDE && seed a && seed b; } | sort -u | wc -l)"
fi

# On some mounts every file is executable.
counter && user left && host_object
library counter counter.o
cp "$TESTS/fixtures/host.c" . && cp libcounter.so counter.node && chmod 755 host.c counter.node
link=(left.o -D_GNU_SOURCE -rdynamic -o run "-Wl,-rpath,$PWD")
works rdclink run gcc ./host.c ./counter.node "${link[@]}" -lstdc++
counts "1 2" ./run left counter
works rdclink run g++ ./counter.node host.o "${link[@]}"
counts "1 2" ./run left counter

# PATH cannot hold a colon. The program's own folder may be as odd as it likes.
mkdir "à b" && cp -r "$BUILD"/{rdclink,share} "à b" && rm run
HOME=$PWD XDG_DATA_HOME=$PWD/a:b works "à b/rdclink" run g++ host.o -L. -lcounter "${link[@]}"
counts "1 2" ./run left counter
HOME=$PWD/c:d XDG_DATA_HOME=$PWD/a:b fails rdclink run true && says colon XDG_DATA_HOME
