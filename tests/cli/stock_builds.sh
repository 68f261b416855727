#!/bin/bash
# Random builds that work with the stock tools come out the same under rdclink.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

export STORE
builds() { "$TESTS/stock/run.sh" --seed "${SEED:-1}" --count "${BUILDS:-3}" "$@"; }
builds
! has_gpu || builds --gpu

# The comparison can fail.
RDCLINK_NO_IMAGE=1 fails builds --seed 1 --count 1
says "other kernels"
