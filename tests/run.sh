#!/bin/bash
# Runs tests side by side, each in an empty folder, and counts them.
#   tests/run.sh [TEST...]   scripts or unit test programs; by default every script in tests/cli
# BUILD names the build folder. With STRICT=1, a skip is a failure. KEEP=1 keeps the folders.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")" && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
export TESTS BUILD

run_one() {
  local name status=0 start=$SECONDS
  name=$(basename "$1" .sh)
  mkdir "$WORK/$name"
  (cd "$WORK/$name" && SKIPS=$WORK/$name.skips timeout 900 "$1") >"$WORK/$name.log" 2>&1 </dev/null || status=$?
  if ((status != 0 && status != 77)); then
    tail -n 25 "$WORK/$name.log" | sed "s/^/  $name: /"
    echo "FAIL $name"
  elif [[ -e $WORK/$name.skips ]]; then
    # Whatever else it checked, it has not passed.
    echo "$SKIP_WORD $name ($((SECONDS - start)) s): $(sort -u "$WORK/$name.skips" | paste -sd ';')"
  else
    echo "PASS $name ($((SECONDS - start)) s)"
  fi
}

WORK=$(mktemp -d)
if [[ -n ${KEEP:-} ]]; then echo "kept in $WORK"; else trap 'rm -rf "$WORK"' EXIT; fi
chmod 755 "$WORK"
SKIP_WORD=SKIP
[[ ${STRICT:-} != 1 ]] || SKIP_WORD='FAIL (skipped)'
export WORK SKIP_WORD
export -f run_one
(($#)) || set -- "$TESTS"/cli/*.sh
# shellcheck disable=SC2016
realpath -z "$@" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" bash -c 'run_one "$1"' - | tee "$WORK/results"
count() { grep -c "^$1 " "$WORK/results" || true; }
echo "$(count PASS) passed, $(count FAIL) failed, $(count SKIP) skipped"
[[ $(count FAIL) == 0 && -s $WORK/results ]]
