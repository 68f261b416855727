#!/bin/bash
# Unrelated libraries keep their own bodies, variables, registers and flags, under any program.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# pair SOURCE FLAGS1 FLAGS2 [WRAP OPTION...]: libv1.so and libv2.so, which give 1 and 2.
pair() {
  local flags=("" "$2" "$3") v name
  for v in 1 2; do
    read -ra words <<<"${flags[v]}"
    unit v$v "${VISIBLE[@]}" -DVERSION=$v "${words[@]}" <<<"$1
extern \"C\" API int v$v() { return CALL; }"
    library v$v "${@:4}" -- v$v.o
  done
  works program run -lv1 -lv2 && silent
  plain_program plain -lv1 -lv2
  works rdclink check run && silent
  for name in run plain; do
    computes "1 2 1" ./$name v1 v2 v1
    spy ./$name v1 v2 >summary || true
    [[ $(<summary) =~ ^image:[^\;]*\;\ image:[^\;]*$ ]] || fail "$name registers $(<summary)"
  done
}
pair 'template <class T> __global__ void fill(T *out) { *out = VERSION; }
#define CALL result_of(fill<int>)' "" ""
pair '__global__ void step(int *out) { *out = VERSION; }
#define CALL result_of(step)' "" ""
pair 'struct shape { virtual __device__ int sides() { return VERSION; } };
static __device__ shape *volatile seen;
static __global__ void count(int *out) { shape own; seen = &own; *out = seen->sides(); }
#define CALL result_of(count)' "" ""
lto=-gencode=arch=compute_90,code=lto_90
pair 'static __global__ void tiny(int *out) { *out = (VERSION + 0.5f) / (*out + 1.0f); }
#define CALL result_of(tiny)' "$lto --use_fast_math" $lto

# The loader gives both variables one host address.
pair '__constant__ int weight;
static __global__ void weigh(int *out) { *out = weight; }
static int set() { const int own = VERSION; return cudaMemcpyToSymbol(weight, &own, sizeof own); }
static int once() { static int error = set(); return error ? -error : result_of(weigh); }
#define CALL once()' "" ""
for codes in -arch=sm_90 $lto; do
  for v in 1 2; do
    unit v$v "${VISIBLE[@]}" "$codes" <<EOF
__device__ int count;
RUN(v$v, ++count)
extern "C" API int set$v() { const int own = ${v}0; return cudaMemcpyToSymbol(count, &own, sizeof own); }
EOF
    library v$v v$v.o
  done
  plain_program plain -lv1 -lv2
  counts "0 0 11 21" ./plain set1 set2 v1 v2
done

# Two files with the same device code are still two, and dead code needs nothing of its neighbours.
for name in one two; do
  unit $name "${VISIBLE[@]}" <<EOF
__device__ int count, nowhere();
__global__ void tick(int *out) { *out = ++count; }
__global__ void dead(int *out) { *out = nowhere(); }
extern "C" API int $name() { return result_of(tick); }
EOF
  rdclink wrap -w g++ -shared $name.o -o lib$name.so "${SHARED_CUDART[@]}"
done
plain_program plain -lv1 -lone -ltwo
counts "1 1 2" ./plain one two one
silent

# Libraries that both call their own functions through pointers.
unit heavy <<'EOF'
static __device__ volatile int cells[128];
static __device__ int reverse(int x) {
  int held[128];
  _Pragma("unroll") for (int i = 0; i < 128; i++) held[i] = cells[i];
  _Pragma("unroll") for (int i = 0; i < 128; i++) cells[i] = held[127 - i] + x;
  return x;
}
__device__ int (*heavy_steps[])(int) = {reverse};
RUN(heavy, heavy_steps[0](5))
EOF
unit light <<'EOF'
static __device__ int twice(int x) { return 2 * x; }
__device__ int (*light_steps[])(int) = {twice};
__global__ void __launch_bounds__(1024) wide(int *out) { *out = light_steps[0](21); }
extern "C" API int light() { return result_of(wide); }
EOF
for option in -w --no-image; do
  library heavy $option -- heavy.o && library light $option -- light.o
  works program run -lheavy -llight && silent
  [[ $(spy ./run heavy light) == *heavy*\;*wide* ]] || [[ $(spy ./run heavy light) == *wide*\;*heavy* ]] || fail "they share a link"
  computes "5 42" ./run heavy light
done

# One that only takes an address has it called by another, even under a program without an image.
unit solver <<'EOF'
__global__ void solve(int (**from)(), int *out) { *out = (*from)(); }
extern "C" API int solver(int (**from)()) {
  int *out, value = -1;
  cudaMalloc(&out, sizeof value);
  solve<<<1, 1>>>(from, out);
  cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
EOF
unit model <<'EOF'
__constant__ int factors[2] = {3, 42};
static __device__ int look() { return factors[1 + threadIdx.x]; }
__global__ void offer(int (**to)()) { *to = look; }
extern "C" int solver(int (**)());
extern "C" API int model() { int (**slot)(); cudaMalloc(&slot, sizeof *slot); offer<<<1, 1>>>(slot); return solver(slot); }
EOF
library solver solver.o && library model model.o
program run -lmodel -lsolver && plain_program plain -lmodel -lsolver
registers "image: factors offer solve" ./run model
registers "driver: factors offer solve" ./plain model
computes 42 ./run model
computes 42 ./plain model

# A library's weak function is a default that its user may replace.
unit default <<<'__attribute__((nv_weak)) __noinline__ __device__ int level() { return 1; } RUN(asks, level())'
unit replaced <<<'__device__ int level() { return 2; }'
library default default.o && library replaced replaced.o -Wl,--no-as-needed -ldefault
program run replaced.o -ldefault && plain_program plain -lreplaced
registers "image: asks_kernel" ./run asks
registers "driver: asks_kernel" ./plain asks
computes 2 ./run asks
computes 2 ./plain asks
