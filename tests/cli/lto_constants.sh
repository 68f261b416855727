#!/bin/bash
# Uninlined calls that read constants are fitted to their kernel, and read the right ones.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

lto=(-std=c++17 '-gencode=arch=compute_90,code=[lto_90,compute_90]')
unit tables "${lto[@]}" <<'EOF'
__constant__ char misaligner = 1;
__constant__ int factor = 2, digits[4] = {5, 6, 7, 8};
__device__ int position = 2;
__device__ __noinline__ int scaled(int x) { return x * factor + digits[position]; }
RUN(own, scaled(position) + scaled(100))
extern "C" API int set_factor() { const int value = 3; return cudaMemcpyToSymbol(factor, &value, sizeof value); }
EOF
unit other "${lto[@]}" -lineinfo <<'EOF'
extern __constant__ int digits[4], compiled;
extern __device__ int position;
__device__ int scaled(int);
static __device__ __noinline__ int through(const int *pointer, int index) { return pointer[index]; }
RUN(other, scaled(10) * 1000 + through(digits, position - 1) * 100 + through(&position, position - 2) * 10 + compiled)
EOF
unit compiled <<<'__constant__ int unused[9] = {1}, compiled = 9;'
unit extra "${lto[@]}" <<<'__constant__ long wide[3] = {40, 41, 42}; extern __device__ int position; RUN(extra, wide[position])'
host_object

# check FITTED INPUT...: so many kernels hold their own copy of scaled().
check() {
  works rdclink wrap --time -dlto -arch=sm_90 -Xnvlink -ignore-host-info g++ host.o -o run -rdynamic "${@:2}" "${STATIC_CUDART[@]}"
  never_says warning "not in parts" "${UNCHANGED[@]}"
  objcopy -O binary -j .nv_fatbin run image.fatbin
  same "$1" "$(grep -aoE '[$]_Z[0-9]+[a-z]+_kernelPi[$]_Z6scaledi' image.fatbin | sort -u | wc -l)"
  computes "218 27629 0 320 37629" ./run own other set_factor own other
}
UNCHANGED=()
check 2 tables.o other.o compiled.o
# New constants move the old ones. No part is optimized again.
UNCHANGED=("optimizing tables.cu" "optimizing other.cu")
check 2 extra.o compiled.o tables.o other.o
computes 42 ./run extra

unit larger <<<'__constant__ long compiled = 9;'
fails rdclink link -dlto -arch=sm_90 -o image.o tables.o other.o larger.o
says compiled "larger.cu"
