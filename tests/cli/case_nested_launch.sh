#!/bin/bash
# The case nested_launch builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case nested_launch "image: add_five fan_out"
