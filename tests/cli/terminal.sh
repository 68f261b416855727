#!/bin/bash
# A terminal gets colour unless NO_COLOR is set, and sees a long link's progress.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

on_terminal() { TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" >out; }
on_terminal rdclink link -o image.o missing.o
says $'\e[1;31merror'
NO_COLOR=1 on_terminal rdclink link -o image.o missing.o
says "error: missing.o"
never_says $'\e['

counter
fake_toolkit "sleep 1.6"
on_terminal rdclink link -o image.o counter.o
says "0 of 1 architectures done"
works rdclink link --no-cache -o image.o counter.o && silent
