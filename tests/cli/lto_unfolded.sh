#!/bin/bash
# With device LTO, an image that other binaries share with keeps its variables as they were compiled,
# or its table says that it may not. It drops the kernels that nvcc drops.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

whole_toolkit
plain_program host
# The static cudart is host code without RDC, beside which nvlink drops nothing.
STATIC_CUDART=("${SHARED_CUDART[@]}")
# No kernel of this file changes what read_all() reads. `unused` would, and is dropped.
core() {
  unit core "$@" <<'EOF'
struct pair { int first, second; };
__device__ int plain = 1;
static __device__ pair file_static = {0, 2};
template <class T> __device__ T templated = 3;
inline __device__ int inlined = 4;
__constant__ int constant = 5;
__managed__ int managed = 6;
__device__ pair &own() { return file_static; }
#ifdef STATICS
inline __device__ int &in_inline() { static int value = 7; return value; }
__device__ int in_function(int x) { static pair value = {0, 8}; if (x) value.second = x; return value.second; }
__device__ int write_statics() { return in_inline() = in_function(100); }
__device__ int statics() { return in_inline() + in_function(0); }
#else
__device__ int write_statics() { return 0; }
__device__ int statics() { return 15; }
#endif
#ifdef POINTERS
__device__ int same(int x) { return x; }
__device__ int (*through)(int) = same;
#else
#define through
#endif
__device__ int read_all() { return through(plain + own().second + templated<int> + inlined + constant + managed + statics()); }
__device__ int write_all() { return write_statics(), plain = own().second = templated<int> = inlined = managed = 100; }
__global__ void unused() { write_all(); }
RUN(core, read_all())
EOF
}
facts() { PYTHONPATH=$TESTS/stock python3 -B "$TESTS/tools/unfolded.py" "$1"; }
variables="constant:4 file_static:8 inlined:4 managed:4 plain:4 templated<int>:4"
with_statics="constant:4 file_static:8 in_function(int)::value:8 in_inline()::value:4 inlined:4 managed:4 plain:4 templated<int>:4"
twin='-gencode=arch=compute_90,code=[lto_90,sm_90,compute_90]'
alone='-gencode=arch=compute_90,code=lto_90'
lto=(-dlto -arch=sm_90 -Xfatbin=-compress=false)

for code in "$twin" "$alone"; do
  core "$code"
  library core "${lto[@]}" -- core.o
  same "unfolded; core_kernel; $variables" "$(facts libcore.so)"
  computes 36 ./host +core core
  core "$code" -DSTATICS
  library core "${lto[@]}" -- core.o
  same "unfolded; core_kernel; $with_statics" "$(facts libcore.so)"
  computes 36 ./host +core core
done

# The driver cannot supply a kernel of LTO IR later, so one that other binaries can name stays.
core "$alone" "${VISIBLE[@]}"
library core "${lto[@]}" -- core.o
same "unfolded; core_kernel unused; $variables" "$(facts libcore.so)"

# nvlink's own link keeps all but the statics of functions.
core "$twin" -DPOINTERS
library core "${lto[@]}" -- core.o
same "unfolded; core_kernel; $variables through:8" "$(facts libcore.so)"
computes 36 ./host +core core
core "$twin" -DPOINTERS -DSTATICS
library core "${lto[@]}" -- core.o
[[ $(facts libcore.so) == folded* ]] || fail "$(facts libcore.so)"
# Nothing tells whether LTO IR has any.
core "$alone" -DSTATICS
library core "${lto[@]}" --lto-parts 1 -- core.o
[[ $(facts libcore.so) == folded* ]] || fail "$(facts libcore.so)"
core "$twin"
library core "${lto[@]}" -Xnvlink -kernels-used=core_kernel -- core.o
[[ $(facts libcore.so) == folded* ]] || fail "$(facts libcore.so)"

# A plugin that shares nothing gets what nvcc gives it.
library core "${lto[@]}" --plugin -- core.o
[[ $(facts libcore.so) == "folded; core_kernel;"* && $(facts libcore.so) != *plain* ]] || fail "$(facts libcore.so)"

# One that uses a library's variables keeps them all, however it is linked. So does an extension.
echo 'void *PyInit_module(void) { return 0; }' | gcc -xc -c -fPIC - -o entry.o
# check_users VARIABLES [OPTION...]
check_users() {
  library core "${lto[@]}" -- core.o
  library plugin "${lto[@]}" --plugin "${@:2}" -- reader.o -lcore
  rdclink wrap "${lto[@]}" "${@:2}" g++ -shared reader.o entry.o -L. -lcore "-Wl,-rpath,$PWD" -o module.so "${STATIC_CUDART[@]}"
  for file in libplugin.so module.so; do same "unfolded; core_kernel reader_kernel unused; $1" "$(facts $file)"; done
  computes "36 36" ./host +plugin reader core
}
for code in "$twin" "$alone"; do
  unit reader "$code" <<<'__device__ int read_all(); RUN(reader, read_all())'
  core "$code" -DSTATICS
  check_users "$with_statics"
  core "$code" -DSTATICS -DPOINTERS
  check_users "$with_statics through:8"
done
unit reader "$twin" <<<'__device__ int read_all(); RUN(reader, read_all())'
core -DSTATICS
check_users "$with_statics"
core "$twin"
check_users "$variables" --lto-parts 1
core "$twin" -DSTATICS
library core "${lto[@]}" -- core.o
library plugin "${lto[@]}" --plugin --lto-parts 1 -- reader.o -lcore
[[ $(facts libplugin.so) == folded* ]] || fail "$(facts libplugin.so)"

# Once it has inlined set(), LTO splits `whole` into its fields.
unit sets "$twin" <<<'__device__ int set(int2 &pair, int x) { pair.x += x; return pair.y += pair.x; }'
unit splits "$twin" <<'EOF'
__device__ int set(int2 &, int);
__device__ int add(int x) { static int2 whole; return set(whole, x); }
RUN(splits, add(3))
EOF
library splits "${lto[@]}" -- sets.o splits.o
[[ $(facts libsplits.so) == folded* || $(facts libsplits.so) == *whole:8 ]] || fail "$(facts libsplits.so)"
computes "3 9" ./host +splits splits splits

# Unused constants that overflow the bank go, as in nvcc's link, and the table says so.
for i in 1 2; do unit table$i "$twin" <<<"__constant__ int table${i}[10000] = {$i}; RUN(look$i, $i)"; done
library tables "${lto[@]}" -- table1.o table2.o
same "folded; look1_kernel look2_kernel; " "$(facts libtables.so)"
