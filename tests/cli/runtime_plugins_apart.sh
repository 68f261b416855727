#!/bin/bash
# Plugins that share only stateless code, or hold private copies of a static library, just work.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter "${VISIBLE[@]}" && pure && user left && user right && user one answer && user two answer
ar rcs libcounter.a counter.o
library pure pure.o
library one --plugin -- one.o -lpure
library two --plugin -- two.o -lpure
plain_program host
registers "image: one_kernel; image: two_kernel" ./host +one one +two two
silent
computes "42 42 42 42" ./host +one one +two two one -one two

library left --plugin -- left.o libcounter.a
library right --plugin -- right.o libcounter.a
[[ $(dynamic NEEDED libleft.so) != *cudart* ]] || fail "a lone plugin lost its static cudart"
works nm -DC --defined-only libleft.so
never_says counter_kernel
computes "1 2 1 3" ./host +left left left +right right left
works rdclink check host libleft.so libright.so && silent

# With one cudart, and in one scope.
for side in left right; do
  rdclink wrap --plugin g++ -shared $side.o libcounter.a -o lib$side.so "${SHARED_CUDART[@]}"
done
registers "image: count counter_kernel left_kernel; image: count counter_kernel right_kernel" ./host ^left left ^right right
silent
counts "1 2 1 3" ./host ^left left left ^right right left

# A plugin in a group keeps its copy from a program that is not in it.
library left --plugin --group libg.rdcgroup.so -- left.o libcounter.a
rdclink group -o libg.rdcgroup.so libleft.so
rdclink wrap g++ host.o right.o libcounter.a -o run -Wl,--export-dynamic-symbol=right "${SHARED_CUDART[@]}"
registers "image: count counter_kernel left_kernel; image: count counter_kernel right_kernel" ./run right +left left
counts "1 1 2" ./run right +left left right

# A plugin whose cudart is not its host's.
library left --plugin -- left.o libcounter.a
program run -lone
spy ./run one +left left one left >/dev/null
silent
computes "42 1 42 2" ./run one +left left one left
