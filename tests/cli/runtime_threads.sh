#!/bin/bash
# A first launch beside a dlopen neither hangs nor fails, a forked child exits, and a tracer does no harm.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && pure && user left && user right && user lone answer
library counter counter.o && library lone lone.o pure.o
for side in left right; do library $side $side.o -lcounter; done
gcc -D_GNU_SOURCE "$TESTS/fixtures/race.c" -o race -pthread -ldl
# The launch holds cudart's lock while it waits for the loader's.
for version in 12 13; do
  for delay in 30000 30001; do
    SPY_SLOW=1 SPY_CUDA=$version registers "driver: count counter_kernel left_kernel; late: right_kernel over count" timeout 20 ./race $delay
  done
done
# RACES sets how many.
if has_gpu; then
  # shellcheck disable=SC2016
  seq "${RACES:-16}" | xargs -P 12 -I {} bash -c 'timeout -s KILL 30 ./race $(({} * 37 % 1101 - 400)) 2>&1 || echo hung' >out
  same "${RACES:-16} 3 4" "$(sort out | uniq -c | xargs)"
fi

gcc -D_GNU_SOURCE "$TESTS/fixtures/fork.c" -o fork -pthread -ldl
works ./fork ./liblone.so
# cudart's lock may have been held at the fork, so only the parent unregisters.
spy ./fork ./liblone.so >/dev/null
same 1 "$(grep -c ^unregister .spy/log)"

unit managed <<<'__managed__ int total; RUN(add, ++total)'
library managed managed.o && program run -lmanaged
cat >tracer.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
void **__cudaRegisterFatBinary(void *f) { return ((void **(*)(void *))dlsym(RTLD_NEXT, __func__))(f); }
typedef void registers(void *, void *, void *, const char *, long, void *, void *, void *, void *, void *);
void __cudaRegisterFunction(void *a, void *b, void *c, const char *name, long e, void *f, void *g, void *h, void *i, void *j) {
  fprintf(stderr, "traced %s\n", name);
  ((registers *)dlsym(RTLD_NEXT, __func__))(a, b, c, name, e, f, g, h, i, j);
}
EOF
gcc -shared -fPIC -D_GNU_SOURCE tracer.c -o tracer.so
works env LD_PRELOAD="$PWD/tracer.so" ./run
says "traced _Z10add_kernelPi"
computes "1 2" env LD_PRELOAD="$PWD/tracer.so" ./run add add
