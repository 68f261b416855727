#!/bin/bash
# A member of an archive that nothing uses fails no wrapped link, whatever is wrong with it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

pure && user one answer
cu old -gencode=arch=compute_80,code=sm_80 <<<'__device__ int old() { return 1; }'
cu rival <<<'__device__ int answer() { return 0; }'
cu fixed -Xcompiler=-fno-PIC <<<'__global__ void fixed() {}'
user damaged answer
echo "no fatbin at all" >noise && objcopy --update-section __nv_relfatbin=noise damaged.o
for trouble in old rival fixed damaged; do
  rm -f libmore.a && ar rcs libmore.a pure.o $trouble.o
  works library user --resolve -- one.o -lmore && silent
  same "answer() one_kernel(int*)" "$(image_symbols libuser.so)"
done
plain_program run -luser
computes 42 ./run one

# Host code reaches it, by way of an archive without device code, or by an option.
echo 'int damaged(void); int between(void) { return damaged(); }' >between.c
echo 'int between(void); int first(void) { return between(); }' >first.c
gcc -c -fPIC between.c first.c && ar rcs libbetween.a between.o
fails library user one.o first.o -lbetween -lmore
says "libmore.a(damaged.o): its device code is not a fatbin"
fails library user one.o -Wl,--undefined=damaged -lmore
says "libmore.a(damaged.o)"
