#!/bin/bash
# run --lto gives an unedited build device LTO, and no file that cannot take it fails the build.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

has_lto() { works rdclink inspect "$1" && says "its image has device LTO"; }
lacks_lto() { works rdclink inspect "$1" && says "its image has no device LTO"; }
cp "$TESTS"/fixtures/{counter,user}.cu "$TESTS/cases/case.h" . && host_object
here=(-L. "-Wl,-rpath,$PWD" "${SHARED_CUDART[@]}")

# What each compile is given. This nvcc refuses LTO where the test says so.
# shellcheck disable=SC2016
forwarder logging/nvcc "$NVCC" '[[ $* != *" x.cu"* ]] || { echo "$*" >arguments; [[ $* != *-DREFUSE*lto_* ]]; exit; }'
gains() {
  PATH=$PWD/logging:$PATH works rdclink run --lto nvcc "${@:2}" x.cu && silent
  same "$1" "$({ grep -o 'lto_[0-9a-f]*' arguments || true; } | paste -sd ' ')"
}
gains "lto_80 lto_90a" -dc -gencode 'arch=compute_80,code=[sm_86,compute_80]' -gencode=arch=compute_90a,code=sm_90a
gains lto_80 -c -rdc=true -arch=compute_80 -code=sm_86 -Xptxas -v
gains "$(nvcc --dryrun -dc -arch=all-major x.cu 2>&1 | sed -n 's/.*ptxas -arch=sm\(_[0-9]*\).*/lto\1/p' | sort -V | paste -sd ' ')" -dc -arch=all-major
gains "" -c -arch=sm_90
for flag in -G -dlto -ptx -Xptxas=-dlcm=cg -DREFUSE; do gains "" -dc -arch=sm_90 $flag; done
# The default architecture stays, though any -gencode would replace it.
usual=$(nvcc --dryrun -dc x.cu 2>&1 | sed -n 's/.*ptxas -arch=sm_\([0-9]*\).*/\1/p')
gains "lto_$usual" -dc && cp arguments out && says "-arch=sm_$usual"

works rdclink run --lto nvcc -dc -arch=sm_90 -Xcompiler -fPIC counter.cu
works rdclink inspect counter.o && says "sm_90, compute_90, lto_90"
works rdclink run --lto g++ -shared counter.o -o libcounter.so "${here[@]}" && silent && has_lto libcounter.so
works rdclink run --lto nvcc -rdc=true -arch=sm_90 -DNAME=left -DCALLED=next_count user.cu host.o -o run \
  -L. -lcounter -Xlinker "-E,-rpath,$PWD" && silent && has_lto run
same "count counter_kernel(int*) left_kernel(int*)" "$(image_symbols run)"
counts "1 2" ./run left counter
works rdclink run g++ host.o counter.o -o run "${here[@]}" && lacks_lto run

# A build folder remembers the flag with its compilers.
recorded=$(rdclink run --lto printenv CXX)
works "$recorded" host.o counter.o -o run "${here[@]}" && has_lto run
# The build's own device link by a plain nvcc does not stand in the way.
nvcc -dlink -arch=sm_90 counter.o -o dlink.o
works "$recorded" host.o counter.o dlink.o -o run "${here[@]}" && has_lto run
[[ $(image_symbols run) != *next_count* ]] || fail "next_count was not inlined"

both='-gencode=arch=compute_90,code=[sm_90,compute_90,lto_90]'
user left next_count "$both" && user fast next_count "$both" -use_fast_math && user debugged next_count -G
mixed=(g++ host.o -rdynamic fast.o counter.o left.o debugged.o -o run "${here[@]}")
fails rdclink wrap -dlto "${mixed[@]}"
works rdclink run --lto "${mixed[@]}" && silent && has_lto run
counts "1 2 3 4" ./run counter left fast debugged
works rdclink run --lto rdclink wrap --time "${mixed[@]}"
says "no device LTO for fast.cu in fast.o: it was compiled with other options" \
  "no device LTO for debugged.cu in debugged.o: it was compiled with -G"
never_says "no device LTO for left" "no device LTO for counter"

# An undefined symbol is still an error, and any other failure of LTO is not.
fails rdclink run --lto g++ host.o left.o -o run "${here[@]}" && says "undefined device symbol: next_count()"
# shellcheck disable=SC2016
fake_toolkit '[[ $* != *-dlto* ]] || exit 1'
works rdclink wrap --try-lto --no-cache --time g++ host.o -rdynamic counter.o left.o -o run "${here[@]}"
says "no device LTO: that link failed" && never_says error && lacks_lto run
counts "1 2" ./run counter left
