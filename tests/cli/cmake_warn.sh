#!/bin/bash
# RDCLINK_MODE=warn names what a device link drops, and changes nothing.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

configure "$TESTS/cases/constant" b -DBUILD_SHARED_LIBS=ON -DRDCLINK_MODE=warn
tr -s ' \n' ' ' <out >text && mv text out
says "the device link of consumer drops the shared library provider"
never_says "device link of run" "device link of provider"
ninja -C b -t commands >warned
rm -r b
configure "$TESTS/cases/constant" b -DBUILD_SHARED_LIBS=ON -UCMAKE_PROJECT_INCLUDE
ninja -C b -t commands | diff - warned

configure "$TESTS/cases/constant" b -DBUILD_SHARED_LIBS=OFF -DRDCLINK_MODE=warn
never_says rdclink:
fails cmake -S "$TESTS/cases/constant" -B b -DRDCLINK_MODE=loud
says "must be link or warn"
