#!/bin/bash
# The case diamond builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case diamond "image: bump bump bump_last count"
