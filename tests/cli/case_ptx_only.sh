#!/bin/bash
# The case ptx_only builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case ptx_only "driver: consume factor"
