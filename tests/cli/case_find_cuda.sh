#!/bin/bash
# The case find_cuda builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case find_cuda "image: consume factor"
