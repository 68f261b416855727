#!/bin/bash
# Scripts and links that stand in for the toolkit's programs lead to its libraries and its identity.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

toolkit_view "réal kit"
ln -s "$CUDA_ROOT/nvvm" "réal kit"
for script in all/bin/{nvcc,nvlink,fatbinary} alone/bin/nvcc; do
  forwarder "$script" "$PWD/réal kit/bin/${script##*/}"
done
mkdir -p links/bin
ln -s "$CUDA_ROOT"/bin/{nvcc,nvlink,fatbinary} links/bin

counter "-gencode=arch=compute_90,code=lto_90" && mv counter.o lto.o
counter && user left && host_object
rdclink link --no-cache -o expected.o lto.o
for folder in all alone links; do
  export RDCLINK_NVCC=$PWD/$folder/bin/nvcc
  # No line says where cudart, cudadevrt or libnvvm is.
  works rdclink wrap g++ -shared counter.o -o libcounter.so
  works rdclink wrap g++ host.o left.o -rdynamic -o run -L. -lcounter "-Wl,-rpath,$PWD"
  registers "image: count counter_kernel left_kernel" ./run left
  computes "1 2" ./run left counter
  works rdclink link --no-cache -o image.o lto.o
  cmp expected.o image.o
done

# The scripts stay the same when the toolkit behind them is upgraded.
export RDCLINK_NVCC=$PWD/all/bin/nvcc
link=(rdclink link --explain-cache -o image.o counter.o)
works "${link[@]}"
for program in nvlink fatbinary; do
  works "${link[@]}"
  says "cache hit"
  rm "réal kit/bin/$program"
  { cat "$CUDA_ROOT/bin/$program" && echo; } >"réal kit/bin/$program"
  chmod +x "réal kit/bin/$program"
  works "${link[@]}"
  says "cache miss"
done
