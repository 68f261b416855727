#!/bin/bash
# Random programs compute with device LTO in parts what they compute after nvcc's ordinary link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

options=(--seed "${SEED:-1}" --count "${PROGRAMS:-3}")
! has_gpu || options+=(--gpu)
works "$TESTS/programs/run.sh" "${options[@]}"
never_says " 0 in parts"
