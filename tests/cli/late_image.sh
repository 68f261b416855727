#!/bin/bash
# A plugin that is opened late runs from its own image. The driver links only where none fits.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
steps=(./host +counter counter +late late counter)
# linked COUNT COMMAND...: it counts to 3, and the driver's linker runs so many times.
linked() {
  counts "1 2 3" "${@:2}"
  same "$1" "$(spied link)"
}
counter && library counter counter.o && user late
library late --plugin -- late.o -lcounter
linked 0 env RDCLINK_DEBUG=1 "${steps[@]}"
says "liblate.so gets a late link from the image of liblate.so"
linked 1 env CUDA_FORCE_PTX_JIT=1 "${steps[@]}"
# The second plugin's image has a counter too, and is bound though nothing has run.
user other && library other --plugin -- other.o -lcounter
linked 0 ./host +late +other other late counter

library late late.o -lcounter
linked 1 "${steps[@]}"
library late --plugin -Xfatbin=-compress-all -- late.o -lcounter
linked 1 "${steps[@]}"

# An image for an older GPU, with PTX beside it.
counter -arch=sm_80 && library counter counter.o && user late next_count -arch=sm_80
library late --plugin -- late.o -lcounter
linked 1 "${steps[@]}"

# Of several, the GPU gets the cubin that was made for it alone.
MANY=(-gencode=arch=compute_{80\,code=sm_80,90\,code=sm_90,90a\,code=sm_90a,100\,code=sm_100})
[[ ! -e $CUDA_LIB/libcudart.so.12 ]] || unset 'MANY[3]'
counter "${MANY[@]}" && library counter counter.o
unit late "${MANY[@]}" <<'EOF'
__device__ int next_count();
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
RUN(late, next_count())
#else
RUN(late, next_count() + 100)
#endif
EOF
library late --plugin -- late.o -lcounter
linked 0 "${steps[@]}"

# The members of a group, whose library has run by itself.
counter && library counter counter.o && user late
for name in late other; do library $name --plugin --group libboth.rdcgroup.so -- $name.o -lcounter; done
rdclink group -o libboth.rdcgroup.so liblate.so libother.so
linked 0 ./host +counter counter +late late +other other
works rdclink check host libcounter.so liblate.so libother.so && silent

# With device LTO, which the driver cannot do. Either side may have nothing but IR.
whole_toolkit
for core in sm_90,lto_90 lto_90; do
  for late in sm_90,lto_90 lto_90; do
    unit core "-gencode=arch=compute_90,code=[$core]" "${VISIBLE[@]}" <<'EOF'
__device__ int count, setting = 1;
__constant__ int factor = 1;
static __device__ int hidden;
__device__ int step() {
  static int calls;
  return ++count + 10 * ++hidden + 100 * ++calls + 1000 * setting + 10000 * factor;
}
RUN(core, step())
extern "C" API int set() {
  const int value = 5;
  return cudaMemcpyToSymbol(setting, &value, sizeof value) + cudaMemcpyToSymbol(factor, &value, sizeof value);
}
EOF
    unit late "-gencode=arch=compute_90,code=[$late]" <<<'__device__ int step(); RUN(late, step())'
    library core -dlto -- core.o && library late --plugin -dlto -- late.o -lcore
    works rdclink check --arch sm_90 host libcore.so liblate.so && silent
    summary=$(SPY_COUNTS=count spy ./host +core core +late late)
    [[ $summary == *"late: factor late_kernel over _ZZ4stepvE5calls "*"hidden count setting" ]] || fail "$core, $late: $summary"
    same "0 1" "$(spied link) $(spied refresh)"
    computes "11111 11222 0 55333 55444" ./host +core core +late late set late core
  done
done

# fatbinary compresses a cubin of 10 MiB unasked, and the driver could not link this one in its place.
counter -gencode=arch=compute_90,code=lto_90 && library counter -dlto -- counter.o
unit late -gencode=arch=compute_90,code=lto_90 <<'EOF'
__device__ int next_count();
__device__ char ballast[11 << 20] = {1};
RUN(late, next_count() * ballast[ballast[1]])
EOF
library late --plugin -dlto -- late.o -lcounter
linked 0 "${steps[@]}"
