#!/bin/bash
# The case early_init builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case early_init "image: consume factor"
