#!/bin/bash
# A crash of nvlink, a full disk, unwritable folders and a failed host link lose nothing.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
library counter counter.o
rdclink link --no-cache -o expected.o left.o libcounter.so
survives() {
  echo old >image.o
  fails "${@:2}" rdclink link -o "${OUTPUT:-image.o}" left.o libcounter.so
  says "$1"
  same old "$(cat image.o)"
  same "" "$(find . -name '.rdclink-*')"
  rdclink link -o image.o left.o libcounter.so
  cmp expected.o image.o
  rdclink cache clear
}
# shellcheck disable=SC2016
fake_toolkit '[[ -z ${CRASH:-} ]] || { echo half >sm_90.cubin && kill -SEGV $$; }; [[ -z ${IDLE:-} ]] || exit 0'
survives "nvlink was killed by signal 11" env CRASH=1
survives "the output of nvlink is unusable" env IDLE=1
survives "cannot make a temporary folder in /proc" env TMPDIR=/proc
OUTPUT=/proc/image.o survives "cannot write /proc/image.o" env
OUTPUT=/dev/full survives "cannot write /dev/full: No space left" env

# A limit on file size stands for a disk that fills up at each size in turn.
for bytes in 1000 4000 12000; do survives error: prlimit --fsize=$bytes; done
unset RDCLINK_NVCC

# The old library keeps its own companion.
cp libcounter.rdc.a old.a
counter -DSTEP=10
fails library counter counter.o -lnowhere
cmp old.a libcounter.rdc.a
same "" "$(find . -name '.rdclink-*')"
