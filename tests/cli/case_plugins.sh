#!/bin/bash
# The case plugins builds unedited, with shared libraries on and off.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

check_case plugins "image: bump count"
works rdclink check ON/run ON/libleft.so ON/libright.so && silent
