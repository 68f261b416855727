#!/bin/bash
# A change in any file that a tool reads reaches the image.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

user one answer
for value in 42 7; do
  pure $value && mkdir $value && ar rcs $value/libpure.a pure.o
  for kind in cubin ptx; do
    "$NVCC" -rdc=true -arch=sm_90 -$kind -DVALUE=$value "$TESTS/fixtures/pure.cu" -o $value/pure.$kind
  done
done
echo "-compress-all" >42/fatbinary.options && echo "-compress=false" >7/fatbinary.options
echo "-O3" >42/ptxas.options && echo "-O0" >7/ptxas.options
echo "pure.cubin" >nvlink.options

# follows OPTION...: the image changes with the files, and is the same as without a cache.
follows() {
  local link=(rdclink link -arch=sm_90 one.o "$@")
  cp 42/* . && works "${link[@]}" -o before.o
  cp 7/* . && works "${link[@]}" -o after.o
  works "${link[@]}" -o fresh.o --no-cache
  cmp -s after.o fresh.o || fail "old code from the cache: $*"
  ! cmp -s before.o after.o || fail "no change: $*"
}
for folder in "$PWD/" ""; do
  follows -Xnvlink "${folder}pure.cubin"
  follows -Xnvlink "${folder}pure.ptx"
  follows -Xnvlink "--library-path=$folder.,--library=pure"
  follows -Xnvlink "-optf,${folder}nvlink.options"
  follows pure.o -Xfatbin "--options-file=${folder}fatbinary.options"
  follows pure.o -Xfatbin "--image3=kind=ptx\\,sm=90\\,file=${folder}pure.ptx"
done
works rdclink link -arch=sm_90 -o image.o one.o -Xnvlink pure.cubin --explain-cache
says "not cached" "$PWD/pure.cubin"

# A value stays as it is beside a file of its name, and options from a file are cached.
touch one_kernel
echo "-kernels-used one_kernel" >used.options
fake_toolkit
nvlink_runs 1 rdclink link -o image.o one.o pure.o -Xnvlink -optf=used.options --depfile image.d
grep -q used.options image.d
same "answer() one_kernel(int*)" "$(image_symbols image.o)"
nvlink_runs 0 rdclink link -o image.o one.o pure.o -Xnvlink -optf=used.options
exits 2 rdclink link -o image.o one.o pure.o -Xnvlink -optf=missing.options
says "missing.options: No such file"

# nvlink gets the whole archive of the device runtime.
cp "$CUDA_LIB/libcudadevrt.a" .
link=(rdclink link -o image.o one.o pure.o "-Wl,--whole-archive" libcudadevrt.a)
nvlink_runs 1 "${link[@]}"
gcc -c -xc /dev/null -o empty.o && ar rs libcudadevrt.a empty.o
nvlink_runs 1 "${link[@]}"

user one answer -dlto && pure 42 -dlto
follows pure.o -dlto -Xptxas "--options-file=$PWD/ptxas.options"
