#!/bin/bash
# Plugins that are built apart may use the same names, or each have a copy of one static library. In
# a successor each keeps its own, as on the host.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/callbacks.sh
. "$TESTS/fixtures/callbacks.sh"

MODEL=$(grep -v '^#pragma once' "$TESTS/fixtures/model.h")
solver && library solver solver.o
plain_program host && program run -lsolver

# served COMMAND...: a successor takes each plugin in, and the linker accepts it.
served() {
  SPY_COUNTS=steps spy env RDCLINK_DEBUG=1 "$@" >/dev/null
  says "brings a successor" && never_says "will fail"
}

# One source with two values. `init` and `add` are also parts of a section's name and of PTX.
namesake() {
  unit "$1" -DNAME="$1" -DVALUE="$2" "${@:3}" <<EOF
$MODEL
#define PASTE(a, b) a##b
#define OWN(name, suffix) PASTE(name, suffix)
__constant__ int table[VALUE] = {5, VALUE};
__device__ int calls;
__managed__ int bonus;
static __device__ int hidden = 100 * VALUE;
inline __device__ int &ticket() { static int issued; return issued; }
extern "C" __device__ __noinline__ int add(int x) { return x + table[1] + bonus + hidden++; }
extern "C" __global__ void init(int *out) { *out = VALUE + calls + ticket(); }
struct Same : Model {
  __device__ int value(int x) override {
    __shared__ volatile int stage[4];
    stage[x] = add(x);
    return calls++, ticket()++, stage[x];
  }
};
__global__ void ask(int *out) { static void *room; Model *volatile own = new (&room) Same; *out = own->value(2); }
extern "C" API int NAME() { static Model *own = make<Same>(); return own ? solve(own, nullptr) : -1; }
extern "C" API int OWN(NAME, _count)() { return result_of(init); }
extern "C" API int OWN(NAME, _ask)() { return result_of(ask); }
extern "C" API int OWN(NAME, _tune)() { const int value = 50; bonus = 1000; return -cudaMemcpyToSymbol(table, &value, sizeof value, sizeof value); }
EOF
  library "$1" --plugin -- "$1.o" -lsolver
}
for codes in -arch=sm_90 -arch=compute_90 "-arch=sm_90 -Xfatbin=-compress-mode=speed" "-arch=sm_90 -G"; do
  read -ra flags <<<"$codes"
  namesake two 2 "${flags[@]}" && namesake three 3 "${flags[@]}"
  works rdclink check run libtwo.so libthree.so && silent
  served ./run solver +two two +three three
  computes "7 203 304 204 305 6 7 206 307 0 206 1354 7" \
    ./run solver +two two +three three two three two_count three_count two_ask three_ask three_tune two three solver
  computes "7 304 203 4 5" ./run solver +two +three three two two_count three_count
done

# A static library with a variable and a constant, in three plugins.
unit common <<EOF
__device__ int count;
__constant__ int stride = 1;
__device__ int next_count() { return count += stride; }
int set_stride(int value) { return -cudaMemcpyToSymbol(stride, &value, sizeof value); }
EOF
ar rcs libcommon.a common.o
for name in first second third; do
  unit $name <<EOF
$MODEL
__device__ int next_count();
int set_stride(int);
struct Model_$name : Model { __device__ int value(int) override { return next_count(); } };
__device__ int ${name}_function(int) { return next_count(); }
__device__ function *${name}_pointer = ${name}_function;
extern "C" API int $name() { static Model *own = make<Model_$name>(); return own ? solve(own, nullptr) : -1; }
extern "C" API int ${name}_plain() {
  static function *own;
  if (!own && cudaMemcpyFromSymbol(&own, ${name}_pointer, sizeof own)) return cudaGetLastError(), -1;
  return solve(nullptr, own);
}
extern "C" API int ${name}_stride() { return set_stride(10); }
EOF
  library $name --plugin -- $name.o libcommon.a -lsolver
done
works rdclink check run libfirst.so libsecond.so libthird.so && silent
served ./run solver +first first +second second +third third
computes "7 1 2 1 0 11 1 3 4 21 2" \
  ./run solver +first first first_plain +second second second_stride second_plain +third third first first_plain second_plain third_plain

# Copies that began apart stay so, though the earlier library becomes global.
for name in first second; do library $name $name.o libcommon.a -lsolver; done
namesake two 2
served ./run solver +first first +second second ^first +two two
grep -q '^rdclink: libtwo.so brings.* [1-9] aliases' out || fail "the copies became one"
computes "7 1 2 1 203 2 3" ./run solver +first first first +second second ^first +two two second first

# A kernel that calls nothing through a pointer stays its plugin's own, though a successor takes over
# another of that name.
model bystander constant
unit other <<<'__global__ void ask(int *out) { *out = 99; } extern "C" API int other() { return result_of(ask); }'
library bystander --plugin -- bystander.o other.o -lsolver
served ./run solver +two two +bystander bystander other
computes "7 203 42 99 205" ./run solver +two two +bystander bystander other two_ask
last_launch=$(grep '^launch .* _Z3askPi' .spy/log | tail -n 1 | cut -d ' ' -f 2)
! grep -q "^symbol $last_launch .*step" .spy/log || fail "the successor took the kernel"
