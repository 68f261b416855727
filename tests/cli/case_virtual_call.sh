#!/bin/bash
# The case virtual_call builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case virtual_call "image: construct subject take_area"
