#!/bin/bash
# nvcc's options, in their spellings, give nvcc's architectures.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter -arch=compute_75
nvcc_agrees() {
  rdclink link -fatbin -o ours.fatbin "$@" counter.o
  "$NVCC" -dlink -fatbin -o theirs.fatbin "$@" counter.o
  same "$(image_archs theirs.fatbin)" "$(image_archs ours.fatbin)"
}
nvcc_agrees -arch=sm_90
nvcc_agrees -arch sm_90a
nvcc_agrees --gpu-architecture=sm_100f
nvcc_agrees -arch=compute_80
nvcc_agrees -arch=compute_80 -code=sm_80,sm_86
nvcc_agrees --gpu-architecture compute_80 --gpu-code sm_89
nvcc_agrees -gencode arch=compute_80,code=sm_80 "--generate-code=arch=compute_90,code=[compute_90,sm_90]"
nvcc_agrees -gencode 'arch=compute_80,code="sm_80,compute_80"'
nvcc_agrees -gencode=arch=compute_100f,code=sm_103
nvcc_agrees -arch=all-major
nvcc_agrees -arch=all -t 2
nvcc_agrees -arch=native

counter && user left
rdclink link -o plain.o counter.o
rdclink link -o image.o counter.o -pthread -Wl,-z,now -Xcompiler -fPIC,-Wall -ccbin g++ -O3 -DNDEBUG -std=c++17 \
  -lineinfo --threads 0 -cudadevrt static -cudart shared -m64 -shared -g -Wno-deprecated-gpu-targets
cmp plain.o image.o

works rdclink link -v -o image.o counter.o -G -Xnvlink --verbose,--suppress-stack-size-warning -Xfatbin -compress-all
says "nvlink -m64" " -g " --suppress-stack-size-warning -compress-all "Function properties for 'counter_kernel(int*)'"
for mode in size none; do
  rdclink link -fatbin -o ours.fatbin -arch=sm_90 -Xfatbin=-compress-all --compress-mode=$mode counter.o
  stat -c %s ours.fatbin >$mode
done
(($(cat size) < $(cat none))) || fail "--compress-mode had no effect"

NVCC_PREPEND_FLAGS="-arch=sm_100 -std=c++17" NVCC_APPEND_FLAGS="-Xnvlink -w" works rdclink link -v -o image.o counter.o
says --arch=sm_100 " -w "

works rdclink link --time -o image.o counter.o
says "gather inputs" "link the image" emit
works rdclink link --dry-run -o none.o counter.o
says nvlink fatbinary
absent none.o

# As CMake writes it, with only the program's name changed.
echo counter.o >objects.rsp
rdclink -forward-unknown-to-host-compiler -O3 -DNDEBUG "--generate-code=arch=compute_90,code=[compute_90,sm_90]" \
  -Xcompiler=-fPIC -Wno-deprecated-gpu-targets -shared -dlink --options-file objects.rsp -o cmake_device_link.o \
  -L"$CUDA_LIB/stubs" "${STATIC_CUDART[@]}"
rdclink link -arch=sm_90 -o told.o counter.o "${STATIC_CUDART[@]}"
cmp told.o cmake_device_link.o

# Those of nvcc 13.2 and 13.3, none of which changes a device link.
works rdclink link -o image.o counter.o -fdevice-sanitize memcheck --skip-ptx-semantics-check --verbose2 -v2 \
  --apply-controls controls.acf -enable-tile --simt-only -tile-only -Xtileiras -O3 --prune -Xnvprune -v \
  --safety-compatibility -std=c++23 && silent
cmp plain.o image.o
for phase in -tilebc --tilecubin -tilefatbin; do
  exits 2 rdclink link -o image.o counter.o $phase
  says "$phase does not apply to a device link"
done

# Every option that the nvcc at hand lists is known, with or without a value as it says.
while read -r option value _; do
  case $option in --time | --options-file) continue ;; esac
  words=("$option")
  [[ $value == [\(-]* || $option == --dependency-output ]] || words+=(-1)
  rdclink link --dry-run -o image.o counter.o "${words[@]}" -w >out 2>&1 || true
  never_says "unknown option"
done < <("$NVCC" --help | grep '^--')
