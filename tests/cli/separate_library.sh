#!/bin/bash
# A separate library keeps its own image, so its device symbols may clash with another's.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

for side in one two; do
  user $side answer
  pure "$([[ $side == one ]] && echo 1 || echo 2)"
  mv pure.o pure_$side.o
done
library one one.o pure_one.o
library two two.o pure_two.o
user both answer
fails program run both.o -lone -ltwo
says "duplicate device symbol: answer()" libone.so libtwo.so --separate

library two --separate -- two.o pure_two.o
program run -lone -ltwo
computes "1 2" ./run one two
works env RDCLINK_DEBUG=1 ./run
says "libone.so uses its own image" "libtwo.so uses its own image"
works rdclink check run && silent

user three answer
fails program other three.o -ltwo
says "undefined device symbol: answer()" "keeps a separate image"
