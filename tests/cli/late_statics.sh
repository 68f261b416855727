#!/bin/bash
# The static of an inline function is one variable, even for a module that only reads it or ignores it.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

plain_program host
for first_value in 0 3; do
  header="inline __device__ int &setting() { static int value = $first_value; return value; }"
  unit writer <<<"$header RUN(writer, setting() = 7)"
  unit bystander <<<"$header RUN(bystander, 1)"
  unit cached <<<"$header RUN(reader, __ldg(&setting()))"
  unit restricted <<<"$header __global__ void reader_kernel(int *__restrict__ out) { *out = setting(); }
    extern \"C\" API int reader() { return result_of(reader_kernel); }"
  library writer bystander.o writer.o
  for reader in cached restricted; do
    library reader $reader.o -Wl,--no-as-needed -lwriter
    export SPY_COUNTS=_ZZ7settingvE5value
    for steps in "+reader writer reader" "+writer writer +reader reader"; do
      # shellcheck disable=SC2086
      computes "7 7" ./host $steps && spy ./host $steps >/dev/null
      same "1 2" "$(cat .spy/printed)"
    done
    # The reader is in use before anything is known to write.
    library first $reader.o && library second writer.o -Wl,--no-as-needed -lfirst
    computes "$first_value 7 7" ./host +first reader +second writer reader
    spy ./host +first reader +second writer reader >/dev/null
    same "1 2 3" "$(cat .spy/printed)"
  done
done
