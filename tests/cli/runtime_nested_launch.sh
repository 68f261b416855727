#!/bin/bash
# A kernel launches another library's kernel, in an image, a group and a load-time link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

cu child "${VISIBLE[@]}" <<'EOF'
__global__ void child(int *out) { *out = 7; }
EOF
cu parent "${VISIBLE[@]}" <<'EOF'
#include "case.h"
__global__ void child(int *out);
__global__ void parent_kernel(int *out) { child<<<1, 1>>>(out); }
extern "C" int parent() { return result_of(parent_kernel); }
EOF
library child child.o
# wrap adds the device runtime where the line lacks it.
rdclink wrap g++ -shared parent.o -o libparent.so -Wl,-z,defs -L. -lchild "-Wl,-rpath,$PWD"
works rdclink inspect libparent.so
says cuda_device_runtime.cu
works rdclink inspect libchild.so
never_says cuda_device_runtime.cu

program linked -lparent
plain_program plain -lparent
library member --group libg.rdcgroup.so -- parent.o -lchild
rdclink group -o libg.rdcgroup.so libmember.so
plain_program host
registers "image: child parent_kernel" ./linked parent
registers "driver: child parent_kernel" ./plain parent
registers "image: child parent_kernel" ./host +member parent
computes 7 ./linked parent
computes 7 ./plain parent
computes 7 ./host +member parent
