#!/bin/bash
# A plugin can use the device code of the program that opens it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

has_shared_cudart() { [[ $(dynamic NEEDED "$1") == *libcudart.so* ]]; }
counter "${VISIBLE[@]}" && user left && user lost nowhere && pure && user asking answer

# A program keeps its static cudart unless it lends.
program closed -rdynamic counter.o
! has_shared_cudart closed || fail "a program that lends nothing lost its static cudart"
lending() { rdclink wrap --lend g++ host.o -rdynamic -o "$@"; }
works lending run counter.o "${STATIC_CUDART[@]}" && silent
has_shared_cudart run || fail "a program that lends has a static cudart"

# With no program named, the symbols are left to load time, as in any shared library.
works library left --plugin -- left.o
says "warning: undefined device symbol: next_count(); it must come from" "--program"
! has_image libleft.so || fail "an image with an undefined symbol"
has_shared_cudart libleft.so || fail "a plugin that borrows has a static cudart"
absent libleft.rdc.a
fails library left --plugin -- left.o -Wl,-z,defs && says "error: undefined device symbol: next_count()"

# The program's symbols count as defined, and no others.
works library left --plugin --program run -- left.o -Wl,-z,defs && silent
works library shared --program run -- left.o && silent
works library lost --plugin --program run -- left.o lost.o
says "undefined device symbol: nowhere()" && never_says "next_count()"
fails library lost --plugin --program run -- left.o lost.o -Wl,-z,defs
says "undefined device symbol: nowhere()" && never_says "next_count()"
works rdclink check --arch sm_90 run libleft.so && silent
counts "1 2 3" ./run counter +left left counter
counts "1 2 3" ./run +left left counter left

unit scaling "${VISIBLE[@]}" <<'END'
__constant__ int factor = 7;
__device__ int scale(int x) { return x * factor; }
RUN(six, scale(6))
extern "C" API int raise_factor() { const int value = 8; return -cudaMemcpyToSymbol(factor, &value, sizeof value); }
END
unit reader <<<'extern __constant__ int factor; __device__ int scale(int); RUN(reader, scale(10) + factor)'
lending scales scaling.o "${STATIC_CUDART[@]}"
works library reader --plugin --program scales -- reader.o && silent
computes "42 77 0 88" ./scales six +reader reader raise_factor reader

# The symbols of the program's libraries count too.
library pure pure.o
lending deep counter.o -L. "-Wl,-rpath,$PWD,--no-as-needed" -lpure "${STATIC_CUDART[@]}"
works library asking --plugin --program deep -- asking.o && silent
works rdclink check --arch sm_90 deep libasking.so && silent
computes "1 42" ./deep counter +asking asking

# Device code can be bound across two cudarts.
works library left --plugin --program closed -- left.o && silent
works rdclink check --arch sm_90 closed libleft.so && silent
computes "1 2 3" ./closed counter +left left counter

# Host code that names the program's variable needs the program's cudart. Other plugins keep theirs.
unit setter "${VISIBLE[@]}" <<'END'
extern __device__ int count;
extern "C" API int set() { const int value = 40; return -cudaMemcpyToSymbol(count, &value, sizeof value); }
END
works library setter --plugin --program run -- setter.o && silent
has_shared_cudart libsetter.so || fail "a plugin that names the program's variable has a static cudart"
computes "1 0 41" ./run counter +setter set counter
works library aloof --plugin --program run -- asking.o pure.o && silent
has_image libaloof.so || fail "a plugin that links by itself has no image"
! has_shared_cudart libaloof.so || fail "a plugin that borrows nothing lost its static cudart"

# The image keeps what only a plugin will use, whoever made the program's device link.
unit stock <<<'__global__ void spare_kernel() {} RUN(own, 1)'
"$NVCC" -dlink -arch=sm_90 -Xcompiler=-fPIC stock.o -o stock_link.o
g++ -c -x c -D_GNU_SOURCE "$TESTS/fixtures/host.c" -o main.o && ld -r main.o stock.o -o all.o
rdclink wrap g++ all.o -o pruned "${SHARED_CUDART[@]}"
same "own_kernel(int*)" "$(image_symbols pruned)"
for earlier in "" stock_link.o; do
  rdclink wrap --lend g++ all.o $earlier -o kept "${SHARED_CUDART[@]}"
  same "own_kernel(int*) spare_kernel()" "$(image_symbols kept)"
done

# What cannot work at load time is said now.
works library setter --plugin --program closed -- setter.o
says "closed has a static cudart" "--lend"
user only_ir next_count -gencode=arch=compute_90,code=lto_90
fails library only_ir --plugin --program run -- only_ir.o
says "undefined device symbol: next_count()" "defined by counter.cu in run" "only LTO IR"
library kept_apart --separate -- counter.o
fails library left --plugin -- left.o -lkept_apart && says "which keeps a separate image"
fails library left --plugin --program missing -- left.o && says "missing: "
fails library left --plugin --program left.o -- left.o && says "left.o: it is not a program"
fails library left --plugin --program libpure.so -- left.o && says "libpure.so: it is not a program"

# One prefix can serve every link of a build.
works rdclink wrap --lend --program first g++ host.o counter.o -o first "${STATIC_CUDART[@]}" && silent
works library aloof --lend --plugin --program first -- pure.o && silent
! has_shared_cudart libaloof.so || fail "--lend took a plugin's static cudart"
