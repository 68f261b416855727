#!/bin/bash
# Opening and closing a thousand times, and from several threads, leaks nothing and stays right.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && pure && user left && user lone answer
library counter counter.o
library left --plugin -- left.o -lcounter
library lone lone.o pure.o
rdclink wrap --plugin g++ -shared lone.o pure.o -o libalone.so "${SHARED_CUDART[@]}"
gcc -D_GNU_SOURCE "$TESTS/fixtures/reopen.c" -o reopen -pthread -ldl -Wl,--no-as-needed "${SHARED_CUDART[@]}"

# A sole owner unregisters each time. A member of a shared image is pinned, and registers once.
cycles() {
  spy ./reopen 1 1000 "${@:2}" >/dev/null
  same "$1 error steady" "$(grep -c ^register .spy/log) $(grep -c ^unregister .spy/log || true) $(cat .spy/printed)"
}
cycles "1000 1000" ./liblone.so lone
cycles "1000 1000" ./libalone.so lone
cycles "1 0" ./libleft.so left

computes "42 steady" ./reopen 1 1000 ./libalone.so lone
computes "42 steady" ./reopen 1 1000 ./liblone.so lone
computes "1000 steady" ./reopen 1 1000 ./libleft.so left
computes "42 steady" ./reopen 8 100 ./libalone.so lone
works ./reopen 8 100 ./liblone.so lone
never_says rdclink

# Closed before the GPU is first used. With nvcc's registration, cudart 13.0 crashes here.
plain_program host "${SHARED_CUDART[@]}"
computes "1 42" ./host +left +alone -alone left +alone lone

# Members of a group arrive while another's kernels run.
for i in 1 2 3 4; do
  user "member$i" answer
  library "member$i" --plugin --group libg.rdcgroup.so -- "member$i.o" -lcounter pure.o
done
rdclink group -o libg.rdcgroup.so libmember?.so
threads=(./reopen 8 50 ./libmember1.so member1 ./libmember2.so member2 ./libmember3.so member3 ./libmember4.so member4)
works "${threads[@]}"
never_says rdclink
computes "42 steady" "${threads[@]}"
