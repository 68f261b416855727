#!/bin/bash
# The example of a solver, and two plugins that are built apart from it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

configure "$TESTS/../docs/examples/callbacks/solver" solver && build solver && never_says warning
configure "$TESTS/../docs/examples/callbacks/plugins" plugins "-Dsolver_DIR=$PWD/solver"
build plugins && never_says warning
run=(solver/simulate plugins/libspring.so plugins/libpendulum.so)
works rdclink check "${run[@]}" && silent
SPY_COUNTS=final_position spy env RDCLINK_DEBUG=1 "${run[@]}" >/dev/null
says "libspring.so brings a successor" "libpendulum.so brings a successor"
computes "gravity: 0.50
plugins/libspring.so: -0.42
plugins/libpendulum.so: 0.60" "${run[@]}"
