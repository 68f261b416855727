#!/bin/bash
# A constant in use whose module has PTX only for a newer GPU, as NVSHMEM's has, is refused with the cure.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

unit scale -gencode=arch=compute_{90\,code=sm_90,120\,code=compute_120} <<<'__constant__ int factor = 7; RUN(early, factor)'
unit late <<<'extern __constant__ int factor; RUN(late, factor)'
library scale scale.o && library late late.o -lscale
plain_program host
spy ./host +scale early +late late >/dev/null || true
says "the kernels of liblate.so will fail" "PTX for this GPU" "before the GPU is used"
fails rdclink check host libscale.so liblate.so
says "the kernels of liblate.so will fail on sm_90" "scale.cu in" "compute_120" "hint: compile"
works rdclink check --arch sm_120 host libscale.so liblate.so && silent
works rdclink check host liblate.so && silent
