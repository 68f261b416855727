#!/bin/bash
# run.sh FUZZER LIMIT [PARSER...]: makes seeds, and fuzzes each parser up to libFuzzer's LIMIT.
# What it finds, and the corpus, stay beside FUZZER.
fuzzer=$(realpath "$1") limit=$2
shift 2
(($#)) || set -- elf offload fatbin companion archive script response line cache ptx rename
TESTS=$(realpath "$(dirname "$0")/..") BUILD=$(realpath "${BUILD:-build}")
mkdir -p "$fuzzer.work" && cd "$fuzzer.work" || exit
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

mkdir -p elf offload fatbin companion archive script response line cache ptx rename
usual_chain
pure 42 -arch=compute_80
strip run libleft.so
rdclink link -arch=sm_90 -Xnvlink -w counter.o -o ours.o
"$NVCC" -dlink -arch=sm_90 counter.o -o theirs.o
cp counter.o ours.o theirs.o libleft.so run "$TESTS"/samples/{*.o,version1/libg.rdcgroup.so} elf
plain_library entries "$TESTS"/samples/offload_{cuda,user19}.o && cp libentries.so elf
for object in "$TESTS"/samples/offload_*.o; do
  objcopy --dump-section ".llvm.offloading=offload/${object##*/}" "$object" unused.o
done
cp ./*.rdc.a companion
cp .cache/*.entry cache
cu plain -Xfatbin=-compress=false <"$TESTS/fixtures/counter.cu"
for object in counter.o pure.o plain.o "$TESTS/samples/pure_cuda12.o"; do
  objcopy -O binary -j __nv_relfatbin "$object" "fatbin/${object##*/}"
done
echo '__constant__ int c[2]; static __device__ int n; __device__ int f(int i) { return n += c[i]; }' >seed.cu
"$NVCC" -rdc=true -lineinfo -ptx seed.cu -o ptx/seed
"$NVCC" -rdc=true -arch=sm_100 -cubin seed.cu -o rename/seed
rm -f archive/{thin,full}.a
echo text >a-member-with-a-long-name.txt
ar rcsT archive/thin.a counter.o left.o
ar rcs archive/full.a a-member-with-a-long-name.txt pure.o
echo '/* c */ GROUP ( "a b.so" AS_NEEDED ( -lm, x.a ) ) SECTIONS { }' >script/group
printf 'out: a.o \\\n  /tmp/rdclink-x/b.o\n\na.o:\n' >script/depfile
printf "a 'b c'\r\n\"d\\\\\"e\" f\\\\ g" >response/quotes
echo -n 'env A=b g++ -shared -o x.so a.o -Wl,--push-state,-Bstatic,-rpath,a::b -Xlinker -z -Xlinker defs -l m --sysroot=/s' >line/host
echo -n 'nvcc -dlink -gencode arch=compute_90,code=[sm_90a] -Xnvlink -v,-lx -Xlinker=-L,y -arch=sm_80 -code sm_86 -t4 a.o' >line/nvcc

fuzz() {
  PARSER=$1 "$fuzzer" "$limit" -seed=1 -timeout=20 -max_len=131072 -print_final_stats=1 "-artifact_prefix=$1-" "$1" 2>"$1.log" ||
    { tail -n 50 "$1.log" && exit 1; }
  echo "fuzzed $1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$1.log") inputs"
}
export -f fuzz
export fuzzer limit
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -n 1 -P "${JOBS:-$(nproc)}" bash -c 'fuzz "$1"' -
