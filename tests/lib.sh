# shellcheck shell=bash
# What the scripts in tests/cli share. Each starts in an empty folder. Commands that are checked
# leave their messages in the file `out`.
set -eEuo pipefail
trap 'echo "line $LINENO: $BASH_COMMAND"' ERR
unset MAKEFLAGS MAKELEVEL MFLAGS RDCLINK_DEBUG RDCLINK_STALE LD_LIBRARY_PATH

export PATH=$BUILD:$PATH RDCLINK_CACHE_DIR=$PWD/.cache XDG_DATA_HOME=$PWD/.data LC_ALL=C.UTF-8
# Compiled fixtures are kept between runs, since nvcc takes most of the time.
STORE=${STORE:-$BUILD/test-store}
NVCC=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
PATH=$PATH:${NVCC%/*}
# NVCC may be a script that forwards to the toolkit.
CUDA_ROOT=$(realpath "$("$NVCC" --dryrun -dlink input.o 2>&1 | sed -n 's/^#\$ _HERE_=//p')/..")
CUDA_LIB=$CUDA_ROOT/lib64
[[ -e $CUDA_LIB/libcudadevrt.a ]] || CUDA_LIB=$CUDA_ROOT/targets/$(uname -m)-linux/lib
# For FindCUDA.
export CUDA_NVCC_EXECUTABLE=$NVCC
# As CMake names it.
STATIC_CUDART=(-L"$CUDA_LIB" -lcudadevrt -lcudart_static -lrt -lpthread -ldl)
# shellcheck disable=SC2034
SHARED_CUDART=(-L"$CUDA_LIB" -lcudadevrt -lcudart "-Wl,-rpath,$CUDA_LIB")
# shellcheck disable=SC2034
VISIBLE=(-device-entity-has-hidden-visibility=false)

fail() {
  echo "line ${BASH_LINENO[-2]}: $*" >&2
  [[ ! -s out ]] || tail -n 25 out >&2
  exit 1
}
# Notes that a part of the test did not run.
skip() { echo "$*" >>"$SKIPS"; }
# Succeeds if the program exists, and otherwise notes a skip.
have() { command -v "$1" >/dev/null || ! skip "no $1"; }
needs() { have "$1" || exit 77; }
has_gpu() {
  [[ $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) =~ ^(9|1[0-9])\. ]] ||
    ! skip "values need a GPU of sm_90 or later"
}

same() { [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"; }
has_output() { [[ -e out ]] || fail "no command has run whose output this could check"; }
says() { has_output && for text; do grep -qF -- "$text" out || fail "no '$text' in the output"; done; }
never_says() { has_output && for text; do ! grep -qF -- "$text" out || fail "'$text' in the output"; done; }
silent() {
  has_output
  [[ ! -s out ]] || fail "unexpected output"
}
absent() { for file; do [[ ! -e $file ]] || fail "$file exists"; done; }
exits() {
  local status=0
  "${@:2}" >out 2>&1 || status=$?
  ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}
works() { exits 0 "$@"; }
fails() { exits 1 "$@"; }

# stored KEY FUNCTION: prints a folder in which FUNCTION has run once.
stored() {
  local folder
  folder=$STORE/$(sha1sum <<<"$NVCC $1" | cut -c1-16)
  mkdir -p "$folder"
  (cd "$folder" && flock 9 && { [[ -e "done" ]] || { "$2" >&2 && touch "done"; }; }) 9>"$folder/lock" || return
  echo "$folder"
}

# cu NAME [FLAG...] <SOURCE: compiles NAME.cu to NAME.o, by default with RDC for sm_90.
cu() {
  local name=$1 source flags=("${@:2}") folder
  source=$(cat)
  [[ $* == *-arch* || $* == *-gencode* ]] || flags+=(-arch=sm_90)
  [[ $* == *-rdc=* ]] || flags+=(-rdc=true)
  [[ $* == *-fno-PIC* ]] || flags+=(-Xcompiler=-fPIC)
  # shellcheck disable=SC2317
  compile_source() {
    echo "$source" >"$name.cu"
    "$NVCC" -c -Wno-deprecated-gpu-targets -I"$TESTS/cases" "${flags[@]}" "$name.cu"
  }
  folder=$(stored "$name ${flags[*]} $source" compile_source) || fail "cannot compile $name.cu"
  cp "$folder/$name.o" .
}

# The usual modules. counter.o has a variable behind next_count(), and the host function counter().
# shellcheck disable=SC2120
counter() { cu counter "$@" <"$TESTS/fixtures/counter.cu"; }
# pure.o has only answer(), which gives VALUE.
pure() { cu pure -DVALUE="${1:-42}" "${@:2}" <"$TESTS/fixtures/pure.cu"; }
# user NAME [FUNCTION]: the host function NAME() of NAME.o returns what the device function gives.
user() { cu "$1" -DNAME="$1" -DCALLED="${2:-next_count}" "${@:3}" <"$TESTS/fixtures/user.cu"; }

# unit NAME [FLAG...] <SOURCE: as cu. RUN(name, value) defines a host function that computes it on the GPU.
unit() {
  cu "$1" -std=c++17 "${@:2}" <<EOF
#include "case.h"
#define RUN(name, ...) __global__ void name##_kernel(int *out) { *out = (__VA_ARGS__); } \\
  extern "C" API int name() { return result_of(name##_kernel); }
$(cat)
EOF
}

# library NAME [WRAP OPTION... --] INPUT...: links libNAME.so.
library() {
  local name=$1 options=()
  shift
  if [[ " $* " == *" -- "* ]]; then
    while [[ $1 != -- ]]; do options+=("$1") && shift; done
    shift
  fi
  rdclink wrap "${options[@]}" g++ -shared -o "lib$name.so" "-Wl,-soname,lib$name.so" -L. "-Wl,-rpath,$PWD" "$@" "${STATIC_CUDART[@]}"
}
# Links the same with no rdclink.
plain_library() { g++ -shared -o "lib$1.so" "-Wl,-soname,lib$1.so" -L. "-Wl,-rpath,$PWD" -Wl,--no-as-needed "${@:2}"; }

host_object() { [[ -e host.o ]] || gcc -c -fPIC -D_GNU_SOURCE "$TESTS/fixtures/host.c"; }
# program NAME INPUT...: links fixtures/host.c, whose arguments say what to open and call.
program() { host_object && rdclink wrap g++ host.o -o "$1" -L. "-Wl,-rpath,$PWD" -Wl,--no-as-needed "${@:2}" "${STATIC_CUDART[@]}"; }
plain_program() { host_object && g++ host.o -o "$1" -L. "-Wl,-rpath,$PWD" -Wl,--no-as-needed "${@:2}" -ldl; }
# libcounter.so, libleft.so over it, and the program run.
usual_chain() {
  counter && user left
  library counter counter.o
  library left left.o -lcounter
  program run -lleft
}

# spy COMMAND...: runs it over a stand-in for cudart, and prints the links that launches
# loaded, as "image: a b; driver: c; late: d over a".
# Fails if a link lacks the code of a symbol.
# The command's own output goes to .spy/printed.
spy() {
  local folder
  # shellcheck disable=SC2317
  compile_spy() { gcc -shared -fPIC -D_GNU_SOURCE -pthread -I"$TESTS/../include" -Wl,-soname,libcuda.so.1 "$TESTS"/spy/*.c -o spy.so; }
  folder=$(stored "$(cat "$TESTS"/spy/*.[ch])" compile_spy)
  rm -rf .spy && mkdir .spy
  SPY_FOLDER=$PWD/.spy LD_PRELOAD=$folder/spy.so "$@" >.spy/printed 2>out || (($? == 1)) || fail "crashed: $*"
  python3 "$TESTS/spy/registered.py" .spy
}
registers() { same "$1" "$(spy "${@:2}" || echo "(failed)")"; }
# computes VALUES COMMAND...: on a GPU, checks what it prints. Its messages go to `out`.
# With no GPU there are none, and a check of them fails: put `! has_gpu ||` before it.
computes() {
  rm -f out
  ! has_gpu || same "$1" "$(MALLOC_PERTURB_=165 timeout 300 "${@:2}" 2>out || echo "(status $?)")"
}
# counts VALUES COMMAND...: the same for kernels that only add 1 to the variable `count`, or to that
# which SPY_COUNTS names. The spy can play those, so the values are checked with no GPU too.
counts() {
  computes "$@"
  SPY_COUNTS=${SPY_COUNTS:-count} spy timeout 60 "${@:2}" >/dev/null || fail "the spy objects to: ${*:2}"
  same "$1" "$(cat .spy/printed)"
}
# The linked kernels, functions and variables of a file.
image_symbols() {
  rdclink inspect --json "$1" | python3 -c '
import json, sys
codes = json.load(sys.stdin)["files"][0]["linked_code"]
print(*sorted({s["demangled"] for c in codes for s in c["symbols"] if s["linkage"] != "undefined"}))'
}
has_image() { rdclink inspect --json "$1" | python3 -c '
import json, sys
sys.exit(not json.load(sys.stdin)["files"][0]["tables"][0]["has_image"])'; }
image_archs() { rdclink inspect "$1" | sed -n 's/^  linked code: \(.*\);.*/\1/p' | head -n 1; }
dynamic() { readelf -d "$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p" | paste -sd ' '; }

# configure SOURCE BINARY [OPTION...]: CMake with rdclink switched on from outside.
configure() {
  works cmake -G "${GENERATOR:-Ninja}" -S "$1" -B "$2" -DCMAKE_CUDA_ARCHITECTURES=90 -DCMAKE_CUDA_COMPILER="$NVCC" \
    -DCMAKE_PROJECT_INCLUDE="$(rdclink --cmake-include)" "${@:3}"
}
build() { works cmake --build "$@"; }

# check_case NAME REGISTERED [OPTION...]: builds a case both ways.
check_case() {
  local shared
  for shared in ON OFF; do
    configure "$TESTS/cases/$1" $shared -DBUILD_SHARED_LIBS=$shared "${@:3}"
    build $shared
    never_says warning "device code CMakeFiles"
    works rdclink check --arch sm_90 $shared/run && silent
    [[ $(nm -u $shared/run $shared/*.so 2>/dev/null) != *__cudaRegisterLinkedBinary* ]] || fail "a registration symbol is undefined"
    computes ok $shared/run
  done
  registers "$2" ON/run
  silent
  ! has_gpu || for shared in ON OFF; do check_stock_case "$1" "stock_$shared" -DBUILD_SHARED_LIBS=$shared "${@:3}"; done
}
# check_stock_case NAME FOLDER [OPTION...]: if it builds without rdclink, check says what the GPU does.
check_stock_case() {
  local verdict=0
  configure "$TESTS/cases/$1" "$2" "${@:3}" -DCMAKE_PROJECT_INCLUDE=
  cmake --build "$2" &>out || return 0
  [[ $(timeout 60 "$2/run" 2>&1) == ok ]] || verdict=1
  echo "$1 $2 builds, and check must give $verdict"
  mapfile -t libraries < <(find "$2" -maxdepth 1 -name '*.so')
  exits $verdict rdclink check --arch sm_90 "$2/run" "${libraries[@]}"
}

# forwarder FILE PROGRAM [CODE]: writes a script that runs the shell code, and then becomes PROGRAM.
forwarder() {
  mkdir -p "$(dirname "$1")"
  # FILE may be a link into the real toolkit.
  rm -f "$1"
  printf '#!/bin/bash\n%s\nexec %q "$@"\n' "${3:-}" "$2" >"$1"
  chmod +x "$1"
}
# toolkit_view FOLDER: the toolkit without nvvm, as links. Its programs can be replaced one by one.
toolkit_view() {
  mkdir -p "$1"
  cp -rs "$CUDA_ROOT/bin" "$1"
  ln -s "$CUDA_ROOT"/{targets,include} "$CUDA_ROOT"/lib* "$1"
}
# On a split toolkit nvcc cannot find libnvvm, so PATH gets a view of it in which it can.
whole_toolkit() {
  toolkit_view view
  mkdir -p view/nvvm/lib64
  ln -s "$CUDA_ROOT"/nvvm/{bin,libdevice} view/nvvm
  ln -s "$(find -L "$CUDA_ROOT/nvvm" "$CUDA_LIB" -name libnvvm.so | head -n 1)" view/nvvm/lib64
  PATH=$PWD/view/bin:$PATH
  unset CUDACXX
}
# A toolkit whose nvlink first runs the given shell code, and counts its runs in nvlink.runs.
fake_toolkit() {
  mkdir -p toolkit/bin
  touch toolkit/bin/nvcc.profile
  ln -sf "$CUDA_ROOT/bin/fatbinary" toolkit/bin
  ln -sfn "$CUDA_LIB" toolkit/lib64
  ln -sfn "$CUDA_ROOT/nvvm" toolkit/nvvm
  forwarder toolkit/bin/nvcc "$NVCC"
  forwarder toolkit/bin/nvlink "$CUDA_ROOT/bin/nvlink" "$(printf 'HERE=%q\necho >>%q\n%s' "$PWD" "$PWD/nvlink.runs" "${1:-}")"
  export RDCLINK_NVCC=$PWD/toolkit/bin/nvcc
}
# nvlink_runs COUNT COMMAND...
nvlink_runs() {
  : >nvlink.runs
  works "${@:2}"
  same "$1" "$(wc -l <nvlink.runs)"
}
# Waits for a condition that another process brings about.
eventually() {
  for _ in {1..600}; do
    ! "$@" || return 0
    sleep 0.05
  done
  fail "never true: $*"
}

# project <TEXT: a CMake project in the folder `project`, with the fixtures as its sources. host.c
# finds functions with dlsym, so the host linker must keep its libraries.
project() {
  export LDFLAGS=-Wl,--no-as-needed
  mkdir -p project
  cp "$TESTS"/fixtures/{counter.cu,pure.cu,user.cu,host.c} "$TESTS/cases/case.h" project
  cat - >project/CMakeLists.txt
}

# lto_unit NAME CODES [FLAG...]: compiles fixtures/lto/NAME.cu, with CODES such as lto_90,compute_90.
lto_unit() {
  cu "$1" -std=c++17 "-gencode=arch=compute_90,code=[$2]" "${@:3}" \
    < <(cat "$TESTS/fixtures/lto/shared.h" && grep -v '"shared.h"' "$TESTS/fixtures/lto/$1.cu")
}

# static_build NAME OBJECT...: fixtures/host.c and all the objects in one program, by nvcc alone.
static_build() { host_object && "$NVCC" -arch=sm_90 host.o "${@:2}" -o "$1" -Xlinker -E -ldl -lpthread; }
# as_static VALUES WORD...: on a GPU, ./host computes these, and so does ./static with nothing to open.
as_static() {
  local word calls=()
  for word in "${@:2}"; do [[ $word == [-+^]* ]] || calls+=("$word"); done
  computes "$1" ./static "${calls[@]}"
  computes "$1" ./host "${@:2}"
}
# How often the last run of the spy logged this event.
spied() { grep -c "^$1 " .spy/log || true; }
