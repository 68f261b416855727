#!/bin/bash
# A binary gains nothing that it has no need of, and loses none of its marks.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && plain_program host
echo 'void *PyInit_module(void) { return 0; }' | gcc -xc -c -fPIC - -o entry.o
mkdir stock ours
for cudart in static shared; do
  link=("$NVCC" -arch=sm_90 -shared -cudart "$cudart" counter.o entry.o -o)
  "${link[@]}" stock/module.so
  for option in -w --plugin; do
    works rdclink wrap $option "${link[@]}" ours/module.so && silent
    same module.so "$(ls ours)"
    for tag in NEEDED RUNPATH; do same "$(dynamic $tag stock/module.so)" "$(dynamic $tag ours/module.so)"; done
    LD_LIBRARY_PATH=$CUDA_LIB computes "1 2" ./host +ours/module.so counter counter
  done
done
works rdclink wrap "$NVCC" -arch=sm_90 -shared -cudart static counter.o -o libcounter.so
says "libcounter.so gets the shared cudart, not the static one" --separate

# A library that shares nothing is dropped by --as-needed, as it is without rdclink.
pure && user one answer
rdclink wrap g++ host.o one.o pure.o -Wl,--as-needed -L. -lcounter -o run "${STATIC_CUDART[@]}"
[[ $(dynamic NEEDED run) != *libcounter* ]] || fail "an unused library was kept"

# A pattern picks up a companion.
user left && ar rcs libleft.a left.o
works rdclink run g++ host.o -rdynamic lib*.a -L. -lcounter "-Wl,-rpath,$PWD" -o run "${STATIC_CUDART[@]}" && silent
counts "1 2" ./run left counter
works g++ host.o lib*.rdc.a -ldl -o plain

# The static cudart's functions override an archive's weak ones, so the shared one's must too.
cat >fallback.c <<'EOF'
__attribute__((weak, visibility("hidden"))) int cudaRuntimeGetVersion(int *version) { return 34; }
__attribute__((weak, visibility("hidden"))) const char *cudaGetErrorName(int error) { return ""; }
int fallback(void) {
  int version = 0;
  return !cudaRuntimeGetVersion(&version) && version >= 12000 && *cudaGetErrorName(1);
}
EOF
gcc -fPIC -c fallback.c && ar rcs fallback.a fallback.o
for linker in bfd gold lld mold; do
  have ld.$linker || continue
  library fallback -fuse-ld=$linker counter.o -Wl,-u,fallback fallback.a
  same 1 "$(./host +fallback fallback)"
done

[[ $(uname -m) == x86_64 ]] || exit 0
user left next_count -Xcompiler=-fcf-protection=full
for objects in "left.o counter.o" left.o; do
  read -ra words <<<"$objects"
  rdclink-nvcc -dlink -arch=sm_90 "${words[@]}" -o link.o
  works readelf -n link.o
  says "IBT, SHSTK"
done
