#!/bin/bash
# check judges libraries, folders and wheels, and does the link that the driver would do.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right
mkdir -p "pack äge/libs" && cd "pack äge"
# shellcheck disable=SC2016
module() { rdclink wrap "${@:2}" -shared -o "$1" -Llibs '-Wl,-rpath,$ORIGIN/libs' "${SHARED_CUDART[@]}"; }
module libs/libcounter.so g++ ../counter.o
module left.so g++ ../left.o -lcounter
module right.so --plugin g++ ../right.o -lcounter
cd ..
pack() { python3 -m zipfile -c package.whl "pack äge"; }
pack
for path in "pack äge/left.so" "pack äge" package.whl; do works rdclink check "$path" && silent; done

user broken missing
works library broken broken.o
says "warning: undefined device symbol: missing()" "used by broken.cu"
cp libbroken.so "pack äge" && pack
for path in libbroken.so "pack äge" package.whl; do
  fails rdclink check "$path"
  says "missing()"
done
says "of package.whl/pack äge/libbroken.so will fail"
never_says rdclink-

head -c 300 package.whl >cut.whl
fails rdclink check cut.whl
says "cannot unpack cut.whl"
# A name that leads out of the folder, and a file whose bytes have changed.
python3 -c 'import zipfile; zipfile.ZipFile("out.whl", "w").writestr("../../escaped", "x")'
fails rdclink check out.whl
says "cannot unpack out.whl" "a name that is not allowed"
python3 -c 'import zipfile; zipfile.ZipFile("changed.whl", "w").writestr("file", "contents")'
sed -i s/contents/CONTENTS/ changed.whl
fails rdclink check changed.whl
says "cannot unpack changed.whl: file"
mkdir empty
fails rdclink check empty
says "empty holds no program"

for name in a b; do unit $name <<<"__constant__ int big_${name}[8300]; RUN($name, big_${name}[threadIdx.x])"; done
works library full a.o b.o
says "warning: the constant bank is full" "big_a (33200)"
fails rdclink check libfull.so
says "constant bank"

# Only a linker finds this.
for pair in solver:8 mesh:27; do
  unit "${pair%:*}" <<<"template <class T> __device__ T weights[${pair#*:}] = {21}; RUN(${pair%:*}, weights<int>[threadIdx.x])"
done
library sizes solver.o mesh.o
fails rdclink check libsizes.so
says "the kernels of libsizes.so will fail" "weights<int> has two sizes" "32 bytes in solver.cu" "108 bytes in mesh.cu"
never_says _Z sm_90.a
plain_program host
computes "error error error" ./host +sizes solver +full a +broken broken
