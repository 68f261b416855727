#!/bin/bash
# Every part of the key gives a miss, and nothing else does.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

archs=("-gencode=arch=compute_80,code=sm_80" "-gencode=arch=compute_90,code=sm_90")
compile() {
  { cat "$TESTS/fixtures/counter.cu" && echo "$1"; } >counter.cu
  "$NVCC" -dc "${archs[@]}" -Xcompiler=-fPIC -I"$TESTS/cases" "${@:2}" counter.cu
  library counter --no-image -- counter.o
}
spare='__global__ void spare() {}'
compile "$spare"
fake_toolkit
link=(rdclink link -o image.o -arch=sm_90)
nvlink_runs 1 "${link[@]}" libcounter.so
cp image.o cold.o
nvlink_runs 0 "${link[@]}" libcounter.so
cmp cold.o image.o
nvlink_runs 1 "${link[@]}" libcounter.so --no-cache
nvlink_runs 1 "${link[@]}" counter.o

# Hits: another folder, other host options, and a host-only edit.
mkdir elsewhere && cp libcounter.* counter.o elsewhere && touch elsewhere/*
nvlink_runs 0 "${link[@]}" elsewhere/libcounter.so -Xcompiler -O3 --threads 1
nvlink_runs 0 "${link[@]}" elsewhere/counter.o
compile "$spare int host_only() { return 1; }"
nvlink_runs 0 "${link[@]}" libcounter.so
nvlink_runs 0 "${link[@]}" counter.o

# Host references count only where they prune.
compile "$spare void launch() { spare<<<1, 1>>>(); }"
nvlink_runs 0 "${link[@]}" libcounter.so
nvlink_runs 1 "${link[@]}" counter.o

# An added architecture links only itself, and another program links nothing.
nvlink_runs 1 rdclink link -o image.o libcounter.so
nvlink_runs 0 program run -lcounter
computes "1 2" ./run counter counter
nvlink_runs 2 rdclink wrap --no-cache g++ host.o -o uncached -L. -lcounter "-Wl,-rpath,$PWD"
computes "1 2" ./uncached counter counter

# Misses: options, device code, the device runtime and the tools.
for option in -G -Xnvlink=-w -Xfatbin=-compress-all --compress-mode=size -arch=sm_86; do
  nvlink_runs 1 "${link[@]}" libcounter.so $option
done
pure
nvlink_runs 1 "${link[@]}" libcounter.so pure.o
nvlink_runs 1 "${link[@]}" libcounter.so -Wl,--whole-archive -lcudadevrt -L"$CUDA_LIB"
compile "$spare" -DSTEP=2
nvlink_runs 1 "${link[@]}" libcounter.so --explain-cache
says "cache miss for sm_90" "  nvlink-options"
grep -q '^\* module .* counter.cu in libcounter.so$' out
same 1 "$(grep -c '^\*' out)"
fake_toolkit "# another release"
nvlink_runs 1 "${link[@]}" libcounter.so
forwarder toolkit/bin/fatbinary "$CUDA_ROOT/bin/fatbinary"
nvlink_runs 1 "${link[@]}" libcounter.so

# The same toolkit somewhere else.
cp -a toolkit moved
nvlink_runs 0 "${link[@]}" libcounter.so --nvcc moved/bin/nvcc

counter "-gencode=arch=compute_90,code=lto_90"
nvlink_runs 1 "${link[@]}" counter.o
nvlink_runs 0 "${link[@]}" counter.o -dlto
nvlink_runs 1 "${link[@]}" counter.o -maxrregcount=32
rm toolkit/nvvm
mkdir -p toolkit/nvvm/lib64
{ cat "$(find -L "$CUDA_ROOT/nvvm" "$CUDA_LIB" -name libnvvm.so | head -n 1)" && echo; } >toolkit/nvvm/lib64/libnvvm.so
nvlink_runs 1 "${link[@]}" counter.o
