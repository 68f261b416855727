#!/bin/bash
# The case launch_across builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case launch_across "image: add_offset launches offset"
