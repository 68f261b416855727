#!/bin/bash
# Two libraries each link an archive, as with NVSHMEM, and only one sets up its __constant__ state.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

unit state <<<'__constant__ int peers; __constant__ int table[2] = {3, 4};
  static __noinline__ void store(int value) { cudaMemcpyToSymbol(peers, &value, sizeof value); }
  void set_up() { store(5); }'
ar rcs libstate.a state.o
for name in left also; do
  unit $name <<<"extern __constant__ int peers; void set_up(); RUN(${name}_reads, peers)
    extern \"C\" API int $name() { set_up(); return ${name}_reads(); }"
done
unit right <<<'extern __constant__ int peers; RUN(right, peers)'
unit looks <<<'extern __constant__ int table[2]; RUN(looks, table[1])'
plain_program host

for role in --resolve --plugin ""; do
  for name in left also right looks; do library $name ${role:+"$role" --} $name.o libstate.a; done
  for order in "+left +right" "+right +left"; do
    # shellcheck disable=SC2086
    works ./host $order
    says "libright.so read zeros from peers" "only libleft.so sets"
  done
  fails rdclink check host libleft.so libright.so && says "read zeros from peers"
  works ./host +left +also +looks && never_says rdclink
  computes "5 5 4" ./host +left left +also also +looks looks
done

works ./host ^left +right && never_says rdclink
computes "5 5" ./host ^left left +right right
program run -lleft -lright
works rdclink check run && silent
computes "5 5" ./run left right

# A library may use the member's other host code, and still not set the constant.
unit state <<<'__constant__ int peers; int version() { return 3; }
  cudaError_t store(int value) { return cudaMemcpyToSymbol(peers, &value, sizeof value); }
  cudaError_t (*storer)(int) = store; void set_up() { storer(5); }'
echo 'int version(); int launcher() { return version(); }' | g++ -c -fPIC -xc++ - -o launcher.o
ar rcs libstate.a state.o launcher.o
unit right <<<'extern __constant__ int peers; int launcher(); RUN(right, peers) int keep() { return launcher(); }'
for name in left also right; do library $name $name.o libstate.a; done
works ./host +left +right && says "libright.so read zeros from peers"
works ./host +left +also && never_says rdclink
