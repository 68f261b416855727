#!/bin/bash
# Another binary can launch a kernel that the library's own image has dropped.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

unit steps "${VISIBLE[@]}" <<'EOF'
__device__ int count;
RUN(steps, ++count)
__global__ void step(int *out) { *out = ++count; }
EOF
rdclink wrap g++ -shared -o libsteps.so steps.o "${SHARED_CUDART[@]}"
same "count steps_kernel(int*)" "$(image_symbols libsteps.so)"
unit outside -rdc=false "${VISIBLE[@]}" <<<'__global__ void step(int *); extern "C" API int outside() { return result_of(step); }'

# From a program that rdclink links, and from one that it does not.
program run -rdynamic outside.o -lsteps
registers "image: count step steps_kernel" ./run steps outside
ar rcs outside.a outside.o && program archived -rdynamic -Wl,-u,outside outside.a -lsteps
registers "image: count step steps_kernel" ./archived steps outside
plain_program plain -rdynamic outside.o -lsteps "${SHARED_CUDART[@]}"
registers "driver: count step steps_kernel" ./plain steps outside
for name in run plain; do
  counts "1 2 3" ./$name steps outside steps
done

# From a plugin that is opened after the library has run.
plain_program host
library late outside.o -lsteps
counts "1 2 3 4" ./host +steps steps +late outside steps outside
silent
works rdclink check host libsteps.so liblate.so && silent
