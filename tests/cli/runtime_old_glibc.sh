#!/bin/bash
# On glibc 2.17 the registration code finds the loader's functions, with no -ldl on the line.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# OLD_SYSROOT names one, such as conda-forge's sysroot_linux-64=2.17.
[[ -d ${OLD_SYSROOT:-} ]] || { skip "no OLD_SYSROOT" && exit 77; }
old=(gcc "--sysroot=$OLD_SYSROOT" "-B$OLD_SYSROOT/usr/lib64" "-L$OLD_SYSROOT/lib64" "-L$OLD_SYSROOT/usr/lib64" -L. "-Wl,-rpath-link,$OLD_SYSROOT/lib64")
cu store <<<'__managed__ int level; __device__ int raise_level() { return ++level; }'
cu member -Xcompiler=-fno-exceptions,-fno-threadsafe-statics <<<'__device__ int raise_level(); __global__ void member(int *out) { *out = raise_level(); }'
printf 'void %s(void) {}\n' __cudaPopCallConfiguration >rest.c
"${old[@]}" -shared -fPIC -D_GNU_SOURCE -I"$TESTS/../include" "$TESTS"/spy/*.c rest.c -o libcudart.so -Wl,-soname,libcudart.so -ldl -pthread
printf '#!/bin/bash\nexec %s "$@"\n' "${old[*]@Q}" >old-gcc && chmod +x old-gcc
echo 'int main(void) { return 0; }' >main.c
for linker in bfd mold; do
  have ld.$linker || continue
  link() { rdclink wrap "${@:2}" -fuse-ld=$linker -o "$1" -lcudart; }
  link libstore.so "${old[@]}" -shared store.o
  link run --group libg.rdcgroup.so "${old[@]}" main.c member.o -lstore "-Wl,--dynamic-linker=$OLD_SYSROOT/lib64/ld-linux-x86-64.so.2" \
    "-Wl,--disable-new-dtags,-rpath,$PWD:$OLD_SYSROOT/lib64"
  LD_LIBRARY_PATH=$PWD rdclink group -o libg.rdcgroup.so -ccbin "$PWD/old-gcc" run
  [[ $(dynamic NEEDED run) != *libdl* ]] || fail "the linker added libdl"
  mkdir -p log && : >log/log
  works env SPY_FOLDER=log RDCLINK_DEBUG=1 ./run
  says "libstore.so joins the image of libg.rdcgroup.so"
  same "symbol 1 level,symbol 1 _Z6memberPi" "$(grep ^symbol log/log | paste -sd ,)"
done
