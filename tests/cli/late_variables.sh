#!/bin/bash
# Late code shares every kind of variable that is in use, and lends its own in turn.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
unit core "${VISIBLE[@]}" <<'EOF'
__device__ int plain, *pointer = &plain;
__constant__ int factor = 2;
__managed__ int managed;
static __device__ int in_file;
__device__ int step() {
  static int in_function;
  return ++*pointer + 10 * ++in_file + 100 * ++in_function + 1000 * ++managed + 10000 * factor;
}
__device__ int only_late() { static int n; return ++n; }
RUN(core, step())
extern "C" API int set() {
  const int factor_value = 3, plain_value = 5;
  managed = 7;
  return cudaMemcpyToSymbol(factor, &factor_value, sizeof(int)) + cudaMemcpyToSymbol(plain, &plain_value, sizeof(int));
}
EOF
unit first "${VISIBLE[@]}" <<'EOF'
extern __device__ int plain;
__device__ int step(), only_late(), own;
__constant__ int own_constant = 1;
__managed__ int own_managed = 20;
__device__ int own_step() { return (own += own_constant) + own_managed++; }
RUN(first, step())
RUN(first_own, own_step())
RUN(first_only, only_late())
extern "C" API int first_set() {
  const int value = 50;
  int seen = -1;
  own_managed += 100;
  cudaMemcpyToSymbol(own_constant, &value, sizeof value);
  cudaMemcpyFromSymbol(&seen, plain, sizeof seen);
  return seen;
}
EOF
unit second <<<'__device__ int step(), own_step(), only_late(); RUN(second, step()) RUN(second_own, own_step()) RUN(second_only, only_late())'
library core core.o && library first first.o -lcore && library second --plugin -- second.o -lfirst -lcore
summary=$(spy ./host +core core +first first +second second)
silent
[[ $summary == *"late: "*first_kernel*" over _ZZ4stepvE11in_function "*"in_file managed plain pointer; late: "*"own_constant second_kernel"*" over "*" own own_managed "* ]] || fail "$summary"
values="21111 22222 23333 0 38446 6 170 221 39557 1 2 3"
steps=(./host +core core +first first core set first first_set first_own +second second_own second first_only second_only first_only)
computes "$values" "${steps[@]}"
computes "$values" env CUDA_MODULE_LOADING=EAGER "${steps[@]}"
if has_gpu && have compute-sanitizer; then
  works compute-sanitizer --error-exitcode 1 --report-api-errors no "${steps[@]}"
  says "$values" "0 errors"
fi

# A nested launch.
unit parent <<<'__device__ int only_late(); __global__ void child(int *out) { *out = only_late(); }
__global__ void parent_kernel(int *out) { child<<<1, 1>>>(out); }
extern "C" API int parent() { return result_of(parent_kernel); }'
library parent --plugin -- parent.o -lcore
computes "21111 1 2" ./host +core core +parent parent parent
