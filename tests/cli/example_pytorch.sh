#!/bin/bash
# The PyTorch example: extensions with and without dlink, and from load(), over one library.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

python3 -c 'import torch; assert torch.version.cuda' 2>/dev/null || { skip "no PyTorch with CUDA" && exit 77; }
cp -r "$TESTS/../docs/examples/pytorch" . && cd pytorch
export TORCH_CUDA_ARCH_LIST=9.0 TORCH_EXTENSIONS_DIR=$PWD/loaded
works rdclink run make
rdclink run python3 -c 'import jit' >loading 2>&1 &
works rdclink run python3 setup.py build_ext --inplace
never_says "rdclink:" "is not compatible"
wait $! || { mv loading out && fail "load() failed"; }
for module in left.*.so right.*.so loaded/middle/middle.so; do
  works readelf -nd "$module" && says rdclink libcounter.so
done

start='import torch; out = torch.zeros(1, dtype=torch.int32, device="cuda")'
imports() { computes "$1" rdclink run python3 -c "$start; $2" && { ! has_gpu || never_says "rdclink:"; }; }
imports "1 2 3 4" 'import right, jit, left; print(*(m.next(out) for m in (left, jit.middle, right, left)))'
sed -i 's/count += 1/count += 10/' counter.cu
works rdclink run make
# The extensions' images hold the library's old code, so the driver links the new.
RDCLINK_STALE=quiet imports "10 20 30 40" 'import jit; a = jit.middle.next(out); import left; b = left.next(out)
import right; print(a, b, right.next(out), jit.middle.next(out))'
