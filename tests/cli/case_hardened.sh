#!/bin/bash
# The case hardened builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case hardened "image: consume factor"
