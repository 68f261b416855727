#!/bin/bash
# The setuptools example: two Python extensions over one library, in a group.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

python3 -c 'import setuptools, sysconfig, os; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' ||
  { skip "no setuptools or Python.h" && exit 77; }
cp -r "$TESTS/../docs/examples" . && cd examples/setuptools
works python3 setup.py build_ext --inplace
script='import left; first = left.next(); import right; print(first, right.next(), left.next())'
registers "image: bump bump count" python3 -c 'import left, right; left.next()'
never_says rdclink
computes "1 2 3" python3 -c "$script"
if python3 -c 'import torch' 2>/dev/null; then
  computes "1 2 3" python3 -c "import torch; torch.ones(2).cuda(); $script"
else
  skip "no PyTorch"
fi

sed -i 's/count += 1/count += 10/' counter.cu
before=$(rdclink inspect --json libsides.rdcgroup.so | sha1sum)
works python3 setup.py build_ext --inplace
[[ $(rdclink inspect --json libsides.rdcgroup.so | sha1sum) != "$before" ]] || fail "the edit did not reach the group"
works rdclink check left.*.so right.*.so && silent
computes "10 20 30" python3 -c "$script"
