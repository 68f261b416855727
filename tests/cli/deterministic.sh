#!/bin/bash
# Identical inputs give identical bytes, whatever the folder, job count, cache state or time.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

archs=("-gencode=arch=compute_80,code=sm_80" "-gencode=arch=compute_90,code=sm_90" "-gencode=arch=compute_100,code=sm_100")
counter "${archs[@]}" && user left next_count "${archs[@]}"
make_all() {
  mkdir "$1" && cp counter.o left.o "$1"
  (
    cd "$1"
    export TMPDIR=$PWD
    rdclink pack --library libcounter.so -o packed.o counter.o
    g++ -shared packed.o counter.o -o libcounter.so "${SHARED_CUDART[@]}"
    rdclink link "${@:2}" -o image.o "$PWD/left.o" libcounter.so
  )
}
make_all first --threads 1
make_all "sécond folder" --threads 3 --no-cache
touch -d 2001-01-01 counter.o
make_all cached
for folder in "sécond folder" cached; do
  for file in packed.o libcounter.rdc.a image.o; do cmp "first/$file" "$folder/$file"; done
done
same "sm_80, sm_90, sm_100" "$(image_archs first/image.o)"
