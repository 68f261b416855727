#!/bin/bash
# An extension over a library keeps its static cudart, unless its host code names a kernel or a
# variable of that library: only the library's cudart knows those.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

echo 'void *PyInit_module(void) { return 0; }' | gcc -xc -c -fPIC - -o entry.o
unit own <<<'RUN(own, 7)'
unit calls -rdc=false <<<'extern "C" int steps(); extern "C" API int outside() { return steps(); }'
unit launches -rdc=false "${VISIBLE[@]}" <<<'__global__ void step(int *); extern "C" API int outside() { return result_of(step); }'
echo 'extern int count; void *outside(void) { return &count; }' | gcc -xc -c -fPIC - -o reads.o
for name in calls launches reads; do ar rcs $name.a $name.o; done
plain_program host

extension() {
  rdclink wrap g++ -shared -o module.so entry.o own.o -Wl,-u,outside "$1" -L. -lsteps "-Wl,-rpath,$PWD" "${STATIC_CUDART[@]}"
  if [[ $(dynamic NEEDED module.so) == *libcudart* ]]; then echo "$1 shared"; else echo "$1 static"; fi
}
for codes in -arch=sm_90 -gencode=arch=compute_90,code=lto_90; do
  unit steps "${VISIBLE[@]}" $codes <<'EOF'
__device__ int count;
RUN(steps, ++count)
__global__ void step(int *out) { *out = ++count; }
EOF
  rdclink wrap g++ -shared -o libsteps.so steps.o "${SHARED_CUDART[@]}"
  for kind in o a; do
    same "calls.$kind static" "$(extension calls.$kind)"
    same "$PWD" "$(dynamic RUNPATH module.so)"
    computes "7 1 2" ./host +./module.so own outside steps
    same "reads.$kind shared" "$(extension reads.$kind)"
    same "launches.$kind shared" "$(extension launches.$kind)"
    counts "1 2 3" ./host +./module.so steps outside steps
  done
done
