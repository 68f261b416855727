#!/bin/bash
# What has an address is in the image once, and what nvlink would lose or ptxas drop is noticed.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
host_object
lto=('-gencode=arch=compute_90,code=[lto_90,compute_90]')
link=(rdclink link --time -dlto -arch=sm_90)
parts=("${link[@]}" --lto-parts 1000)
runs() { g++ host.o "${@:2}" linked.o -rdynamic -o run "${STATIC_CUDART[@]}" && eval "computes $1"; }

# A table of functions in a constant, one of which an earlier file also calls by name.
common='typedef int (*Op)(int); extern __constant__ Op table[2]; __device__ int twice(int);'
unit user "${lto[@]}" <<<"$common RUN(sum, table[*out](5) + twice(*out + 1) + 100 * (table[0] == twice))"
unit ops "${lto[@]}" <<<"$common __device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ int thrice(int x) { return 3 * x; } __constant__ Op table[2] = {twice, thrice};"
works "${parts[@]}" -cubin user.o ops.o -o image.cubin && says "in 2 parts"
[[ $(readelf -rW image.cubin 2>/dev/null) == *"nv.constant3'"*" 2 entries"* ]] || fail "the table has lost an entry"
works "${parts[@]}" user.o ops.o -o linked.o && runs "112 ./run sum" user.o ops.o

# A join that loses such an entry is not used.
# shellcheck disable=SC2016
fake_toolkit '[[ $* == *-dlto* ]] || { "'"$CUDA_ROOT"'/bin/nvlink" "$@" && python3 "$HERE/lose.py" sm_90.cubin; exit; }'
ln -sf "$CUDA_ROOT/bin/ptxas" toolkit/bin
cat >lose.py <<'EOF'
import struct, sys
cubin = bytearray(open(sys.argv[1], "rb").read())
(first,), (count, names) = struct.unpack_from("<Q", cubin, 40), struct.unpack_from("<HH", cubin, 60)
(strings,) = struct.unpack_from("<Q", cubin, first + 64 * names + 24)
for at in range(first, first + 64 * count, 64):
    if cubin.startswith(b".rela.nv.constant3", strings + struct.unpack_from("<I", cubin, at)[0]):
        struct.pack_into("<Q", cubin, at + 32, 24)
open(sys.argv[1], "wb").write(cubin)
EOF
works "${parts[@]}" user.o ops.o -o linked.o
says "not in parts" "nvlink lost the address at byte"
unset RDCLINK_NVCC

# One string, and one table, for the kernels of several files.
common='extern __device__ const char *const label; extern __device__ const char *kept; __device__ int look(int);'
unit keep "${lto[@]}" <<<"$common RUN(keep, (kept = label) != nullptr) RUN(first, look(*out))"
unit compare "${lto[@]}" <<<"$common __device__ const char *const label = \"sphere\"; __device__ const char *kept;
RUN(compare, kept == label) RUN(second, look(*out + 1))"
unit table "${lto[@]}" <<<"__device__ int look(int i) { static const int table[] = {$(seq -s, 5 8196)}; return table[i & 8191]; }"
works "${parts[@]}" -cubin keep.o compare.o table.o -o image.cubin && says "in 2 parts"
same 1 "$(grep -aoc sphere image.cubin)"
(($(stat -c %s image.cubin) < 2 * 4 * 8192)) || fail "the table is there twice"
works "${parts[@]}" keep.o compare.o table.o -o linked.o
runs "'1 1 5 6' ./run keep compare first second" keep.o compare.o table.o

# Files that only construct one class are not worth a part each, and its functions are compiled once.
class='struct Model { __device__ virtual float at(float); };'
unit model "${lto[@]}" <<<"$class __device__ float Model::at(float x) { $(printf 'x = sinf(x * 1.%s);' {1..24}) return x; }"
for name in one two three; do unit $name "${lto[@]}" <<<"#include <new>
$class RUN($name, new (out) Model != nullptr)"; done
works "${link[@]}" model.o one.o two.o three.o -o linked.o && says "in 1 part"
works "${parts[@]}" -v --no-cache model.o one.o two.o -o linked.o && says "in 2 parts"
pieces_of_class=$(grep -c 'ptxas.* -c input' out)
works "${parts[@]}" -v --no-cache model.o one.o two.o three.o -o linked.o && says "in 3 parts"
same "$pieces_of_class" "$(grep -c 'ptxas.* -c input' out)"

# A file with many large kernels has several parts, which share its variables. A function's static keeps
# its users in one.
large() {
  unit large -w "${lto[@]}" "$@" <<'EOF'
static __device__ int calls;
static __constant__ int base[2] = {100, 200};
static __device__ int ticket() { static int issued; return ++issued; }
template <int N> __device__ __forceinline__ int work(unsigned x) {
#pragma unroll
  for (int i = 0; i < 1200; i++) x = x * (x >> 7) + (x >> 3) * (N + i);
  return x != 0x12345678;
}
#ifdef PINNED
#define COUNT ticket()
#endif
#define LARGE(name, N) RUN(name, base[*out & 1] + work<N>(*out) * COUNT)
LARGE(a, 1) LARGE(b, 2) LARGE(c, 3) LARGE(d, 4) LARGE(e, 5) LARGE(f, 6)
EOF
  works "${link[@]}" large.o table.o -o linked.o
}
large -DCOUNT=++calls && says "in 3 parts"
runs "'101 102 103' ./run a f c" large.o table.o
large '-DPINNED' && says "in 1 part"
runs "'101 102 103' ./run a f c" large.o table.o

# ptxas ignores setmaxnreg in code that is not compiled whole.
unit roles '-gencode=arch=compute_90a,code=[lto_90a,compute_90a]' <<'EOF'
__device__ int (*hook)();
__global__ void __launch_bounds__(256, 1) roles(int *out) {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  *out = hook();
}
void start(int *out) { roles<<<1, 256>>>(out); cudaMemcpyToSymbol(hook, out, 8); }
EOF
rdclink link --time -dlto -arch=sm_90a --lto-parts 1000 roles.o -o roles.cubin -cubin &>out || true
says "not in parts"
