#!/bin/bash
# A signal at any stage leaves no half-written or stale-looking output, and no child.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && host_object
library counter counter.o
rdclink link --no-cache -o expected.o left.o libcounter.so
mkdir tmp
export TMPDIR=$PWD/tmp
# Each stage stalls, with a grandchild, while the file of its name exists.
cat >stall <<EOF
#!/bin/bash
[[ -e $PWD/at_\$1 ]] || exit 0
echo \$PPID >$PWD/tool
sleep 60 &
echo \$! >$PWD/sleeper
wait
EOF
fake_toolkit "$PWD/stall nvlink"
forwarder toolkit/bin/fatbinary "$CUDA_ROOT/bin/fatbinary" "$PWD/stall fatbinary"
cat >linker <<'EOF'
#!/bin/bash
stage=linker
[[ $* != *-###* ]] || stage=question
[[ ! -e at_$stage ]] || echo half >libleft.so
./stall $stage
exec g++ "$@"
EOF
chmod +x stall linker
link=(rdclink wrap --resolve ./linker -shared left.o -o libleft.so -L. -lcounter "-Wl,-rpath,$PWD")
is_gone() { [[ ! -e /proc/$1 || $(cat "/proc/$1/stat") == *") Z "* ]]; }

set -m # so that background jobs do not ignore SIGINT
for signal in INT TERM KILL; do
  for stage in question nvlink fatbinary linker; do
    rdclink cache clear
    rm -f sleeper libleft.* && touch at_$stage
    "${link[@]}" &
    job=$!
    eventually test -s sleeper
    kill -$signal $job
    exits $((128 + $(kill -l $signal))) wait $job
    rm at_$stage
    if [[ $signal == KILL ]]; then
      eventually is_gone "$(cat tool)"
      kill -KILL -- -$job 2>/dev/null || true
      rm -rf tmp/* .rdclink-*
    else
      is_gone "$(cat sleeper)" || fail "a child outlived $signal in $stage"
      same "" "$(find tmp . -maxdepth 1 -name '*rdclink-*')"
      absent libleft.so
    fi
    absent libleft.rdc.a
    "${link[@]}"
    same "$(image_symbols expected.o)" "$(image_symbols libleft.so)"
  done
done

# Nor does a link with no RDC go on after a signal.
rm sleeper && touch at_question
rdclink wrap ./linker host.o -lm -o plain &
job=$!
eventually test -s sleeper
kill -TERM $job
exits 143 wait $job
absent plain

# Between those stages: a signal at each system call that writes, in turn.
set +m
needs strace
unset RDCLINK_NVCC
for signal in INT KILL; do
  for call in write rename openat; do
    for ((n = 1; ; n++)); do
      rdclink cache clear
      echo old >image.o
      status=0
      ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e "inject=/^$call:signal=$signal:when=$n" \
        rdclink link -o image.o left.o libcounter.so 2>/dev/null || status=$?
      cmp -s expected.o image.o || same old "$(cat image.o)"
      rdclink link -o image.o left.o libcounter.so
      cmp expected.o image.o
      ((status != 0)) || break
      [[ $call != openat ]] || ((n += 6))
    done
    ((n > 1)) || fail "no $call was interrupted"
  done
done
