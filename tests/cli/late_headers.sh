#!/bin/bash
# Each function in the toolkit's headers that takes or gives a kernel or a variable has a stand-in.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# A kernel or variable is a pointer to void, so only the name of the parameter shows it. All other
# names of such parameters are listed, and a new one fails this test until someone has looked at it.
cat >audit.py <<'EOF'
import re
import sys

TYPES = r"cudaKernel_t|cudaFunction_t|cuda(KernelNode|GraphNode|Launch)Params"
NAMING = {"func", "symbol", "symbolPtr", "entryFuncAddr"}
OTHERS = set(open(sys.argv[2]).read().split())
for name, parameters in re.findall(r"\b(cuda\w+)\s*\(([^;{]*)\)\s*;", open(sys.argv[1]).read()):
    untyped = set(re.findall(r"\bvoid\s*\*[\s*]*(?:const[\s*]*)?(\w+)", parameters))
    if untyped - OTHERS or re.search(TYPES, parameters):
        print(name + ("" if untyped <= OTHERS | NAMING else f":{min(untyped - OTHERS - NAMING)}"))
EOF
cat >others <<'EOF'
args code data devPtr dptr dptr_out dptrs dst dsts fptr funcPtr jitOptionsValues
libraryOptionValues nvSciSyncAttrList pDevice pHost ppExportTable ptr shareableHandle src srcs
userData value
EOF
# These name kernels of libraries that the caller loaded itself.
unrelated="cudaLibraryEnumerateKernels cudaLibraryGetKernel"
grep -oP 'X\(\K\w+' "$TESTS/../include/runtime/core/calls.h" | sort >listed
unlisted() { python3 audit.py "$1" others | grep -vwF "${unrelated// /$'\n'}" | sort -u | comm -23 - listed | xargs; }
for flag in "" -DCUDA_API_PER_THREAD_DEFAULT_STREAM; do
  echo '#include <cuda_runtime_api.h>' >api.c
  "$NVCC" -E -Xcompiler=-P $flag api.c -o api.i
  same "" "$(unlisted api.i)"
done
echo 'int cudaNew(const void *func); int cudaNewer(const void *entry); int cudaNewest(cudaKernel_t k);' >>api.i
same "cudaNew cudaNewer:entry cudaNewest" "$(unlisted api.i)"
