#!/bin/bash
# Archives that break nvlink give the same image as their objects.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && pure && user one answer
rdclink link -fatbin -o expected left.o counter.o one.o pure.o
gives_image() {
  works rdclink link -fatbin -o image "$@" && silent
  cmp expected image
}
ar rcs all.a left.o counter.o one.o pure.o
ln -s all.a alias.a && cp all.a copy.a
gives_image all.a all.a ./alias.a copy.a counter.o

mkdir a b && cp left.o a/same.o && cp counter.o b/same.o
ar qcs twins.a a/same.o b/same.o
gives_image twins.a one.o pure.o

ar rcsT a/thin.a a/same.o b/same.o
ar rcsT b/nested.a a/thin.a one.o
gives_image a/thin.a one.o pure.o
gives_image b/nested.a pure.o

printf '!<arch>\n' >empty.a
echo notes >notes.txt
ar rc mixed.a left.o notes.txt counter.o
gives_image empty.a mixed.a one.o pure.o

if have llvm-ar; then
  cp left.o "a name that is too long for the header.o"
  llvm-ar --format=bsd rcs bsd.a "a name that is too long for the header.o" counter.o
  gives_image bsd.a one.o pure.o
fi

ld -r left.o counter.o -o partial.o
rdclink link -o partial_link.o partial.o
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols partial_link.o)"
program partial -rdynamic partial.o
computes "1 2" ./partial left counter

# An archive that holds an earlier device link, by nvcc or by rdclink.
"$NVCC" -dlink -arch=sm_90 -Xcompiler=-fPIC counter.o -o by_nvcc.o
rdclink link counter.o -o by_rdclink.o
for earlier in by_nvcc.o by_rdclink.o; do
  rm -f resolved.a && ar rcs resolved.a counter.o $earlier
  gives_image left.o resolved.a one.o pure.o
  for whole in --no-whole-archive --whole-archive; do
    rdclink wrap g++ host.o left.o -rdynamic -Wl,$whole resolved.a -Wl,--no-whole-archive -o run "${SHARED_CUDART[@]}"
    registers "image: count counter_kernel left_kernel" ./run left
    computes "1 2" ./run left counter
  done
done

# As an object of its own it stays in the host link, so its modules are left to it.
rdclink link -o rest.o counter.o by_nvcc.o one.o pure.o
same "answer() one_kernel(int*)" "$(image_symbols rest.o)"
