#!/bin/bash
# inspect and why describe any file, without loading it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

usual_chain
ar rcs libboth.a counter.o left.o
works rdclink inspect counter.o libboth.a
says "counter.o: object with 1 module" "libboth.a: archive with 2 modules" "sm_90, compute_90" stateful \
  "defines kernel   counter_kernel(int*)" "defines variable count, 4 bytes" "needs   function next_count()"
works rdclink inspect run
says "run: program" "linked code: sm_90" "its image covers libcounter.so" "depends on $PWD/libleft.so"

rdclink inspect --json run | python3 -c '
import json, sys
program, left, counter = json.load(sys.stdin)["files"]
assert program["kind"] == "program" and program["tables"][0]["libraries"] == ["libcounter.so", "libleft.so"]
assert left["dependencies"] == [counter["path"]]
(module,) = counter["modules"]
assert module["source"] == "counter.cu" and module["stateful"] and "sm_90" in module["architectures"]
assert {"name": "count", "demangled": "count", "kind": "variable", "linkage": "global", "size": 4} in module["symbols"]'

works rdclink inspect --dot run
says "digraph" 'n1 [label="libleft.so"]' 'n1 -> n2 [label="next_count()\l"]' "n0 -> n1 [style=dashed]"

works rdclink inspect --quiet libleft.so && silent
fails rdclink inspect --quiet host.o && silent

for name in next_count "next_count()" _Z10next_countv; do
  works rdclink why "$name" run
  says "defined by counter.cu in $PWD/libcounter.so" "used by left.cu in $PWD/libleft.so" "linked into run"
done
fails rdclink why nothing run
says "no device symbol is called nothing"

echo '__attribute__((constructor)) void start(void) { creat("was-run", 0600); }' | gcc -w -fPIC -c -xc - -o trap.o
library counter counter.o trap.o
for command in inspect check "why count"; do read -ra words <<<"$command" && rdclink "${words[@]}" run >/dev/null; done
absent was-run
