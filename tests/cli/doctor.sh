#!/bin/bash
# doctor builds its proofs, runs them on each GPU, reports what it saw, and leaves nothing behind.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

export TMPDIR="$PWD/tmp é x"
mkdir "$TMPDIR" mock
leaves_nothing() { same "" "$(ls -A "$TMPDIR")" && absent "$RDCLINK_CACHE_DIR"; }
# results RESULT: the proofs that have it in the text report.
results() { sed -n "s/^$1  *\([a-z-]*\) .*/\1/p" out | xargs; }
# json EXPRESSION: prints what Python makes of the report r.
json() { python3 -c 'import json, sys; r = json.load(open("out")); print(*eval(sys.argv[1]))' "$1"; }

# This machine.
works rdclink doctor
says "$(rdclink --version)" "toolkit: CUDA $("$NVCC" --version | grep -oP 'release \K[0-9.]+')"
if has_gpu; then
  cat out
  says "GPU 0: $(nvidia-smi --query-gpu=name --format=csv,noheader | head -n 1)"
  [[ -e $CUDA_LIB/libcudart.so.12 ]] || same "" "$(results "not tried")"
elif ! nvidia-smi -L &>/dev/null; then
  says "No GPU: " "0 failed, $(grep -c '^not tried' out) not tried" "not tried  late-constant "
  never_says passed
fi
leaves_nothing

# The spy's kernels can only count, so the other proofs see wrong values. One proof hangs, on the GPU
# that the user's own setting names first. No toolkit has code for the second. The spy's linker is
# rdclink, so it gets a cache of its own.
gcc -shared -fPIC -D_GNU_SOURCE -pthread -I"$TESTS/../include" -Wl,-soname,libcuda.so.1 \
  "$TESTS"/spy/*.c "$TESTS/fixtures/gpu_list.c" -o spy.so
fails env GPUS="90 10" CUDA_VISIBLE_DEVICES=GPU-b,GPU-a STUCK_ON=GPU-b SPY_COUNTS=count SPY_FOLDER="$PWD/mock" \
  LD_PRELOAD="$PWD/spy.so" RDCLINK_NO_IMAGE=1 RDCLINK_CACHE_DIR="$PWD/mock/cache" rdclink doctor --timeout 5
says "for CUDA 12.8" "GPU 0: Mock GPU 0, sm_90" "GPU 1: Mock GPU 1, sm_10" "has no machine code for sm_10"
for name in stock image load-time-link join group late-image late-image-lto late-driver-link late-program \
  second-context device-reset reopen reopen-late; do
  [[ " $(results passed) " == *" $name "* ]] || fail "$name did not pass: $(grep -A 15 -m 1 " $name " out)"
done
[[ $(results failed) == *late-constant*eager-loading* ]] || fail "only these failed: $(results failed)"
says "| lender_factor() gave 1, not 2" "hint: make the constant __device__" \
  "the proof did not end within 5 s" "hint: leave CUDA_MODULE_LOADING at LAZY"
same "" "$(sed -n '/^GPU 1/,$p' out | grep -E '^(passed|failed)' || true)"
leaves_nothing

# Every architecture builds. This driver can only list its GPUs, which the control shows on each.
gcc -shared -fPIC "$TESTS/fixtures/gpu_list.c" -o mock/libcuda.so.1
archs=$("$NVCC" --list-gpu-code | xargs)
fails env GPUS="${archs//sm_/}" LD_LIBRARY_PATH="$PWD/mock" rdclink doctor --json
same "1 $(rdclink --version) 12.8" "$(json '[r["version"], "rdclink", r["rdclink"], r["driver"]["cuda"]]')"
same "$archs" "$(json '[gpu["architecture"] for gpu in r["gpus"]]')"
same "" "$(json '[step for step in r["build"] if step["status"] != 0 or "warning" in str(step["output"])]')"
json '[line for step in r["build"] for line in step["output"]]' >built
for arch in $archs; do grep -q "device LTO for $arch in 2 parts" built || fail "no LTO in parts for $arch: $(<built)"; done
same "$(seq -f 'stock/%g' 0 $(($(wc -w <<<"$archs") - 1)) | xargs)" \
  "$(json '["%(name)s/%(gpu)d" % p for p in r["proofs"] if p["result"] != "not tried"]')"
same "failed True" "$(json '[r["proofs"][0]["result"], "gave CUDA error" in r["proofs"][0]["output"][-1]]')"
leaves_nothing

# A build that fails takes with it only the proofs that need it, with or without a GPU.
export CUDA_VISIBLE_DEVICES=
# shellcheck disable=SC2016
fake_toolkit && forwarder toolkit/bin/nvcc "$NVCC" '[[ $* != *-dc* || $* == *counter.o* ]] || { echo no licence; exit 3; }'
fails rdclink doctor
same "stock reopen" "$(results "not tried")"
says "the build of left.o exited with status 3" "| no licence"
never_says hint
fails env CXX=no-such-compiler rdclink doctor && says "cannot run no-such-compiler" "name the host compiler with CXX"

# An interrupt ends the compilers too, and their files go with the folder.
# shellcheck disable=SC2016
forwarder toolkit/bin/nvcc "$NVCC" "$(printf '[[ $* != *-dc* ]] || { mktemp; echo $$ >>%q; exec sleep 600; }' "$PWD/compilers")"
rdclink doctor >out 2>&1 &
eventually test -s compilers
kill -TERM $!
status=0 && wait $! || status=$?
same 143 $status
silent && leaves_nothing
while read -r compiler; do absent "/proc/$compiler"; done <compilers
