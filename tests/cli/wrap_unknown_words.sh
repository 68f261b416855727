#!/bin/bash
# A word that is no readable input is the linker's business, and what may hide RDC gets a warning.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && host_object
image="count counter_kernel(int*) left_kernel(int*) next_count()"
links() {
  rm -f run
  works program run left.o "$@" && silent
  same "$image" "$(image_symbols run)"
}
# Values of options that no table lists: no file, a folder and a program.
mkdir name
for option in --sort-section,alignment --sort-section,name --compress-debug-sections,zlib \
  --unresolved-symbols,report-all --error-handling-script,/bin/true -rpath,@loader_path; do
  links counter.o "-Wl,$option"
done

# A fatbin that is embedded as data is no module.
"$NVCC" -rdc=true -arch=sm_90 -fatbin -I"$TESTS/cases" "$TESTS/fixtures/counter.cu"
links counter.o -Wl,-z,noexecstack,-b,binary counter.fatbin -Wl,-b,default

# The compiler closes a quotation at the end of a response file.
printf '"counter.o' >open.rsp
links @open.rsp
links -Wl,@open.rsp

# The linker has the last word on a file that is not there.
fails program run left.o counter.o missing.o
says "warning: missing.o: No such file" "cannot find missing.o"

# A compiler that rdclink has never heard of, with no -o.
forwarder house-compiler g++
works rdclink wrap ./house-compiler host.o left.o counter.o "${STATIC_CUDART[@]}"
same "$image" "$(image_symbols a.out)"

# Lines that the compiler reads and rdclink cannot.
library counter counter.o
printf 'libcounter.so\0' >nul.rsp
works rdclink wrap g++ host.o @nul.rsp -o run
says "warning: cannot read the command" "nul.rsp: not UTF-8 text"
works rdclink wrap g++ -c -xc /dev/null @<(:) -### && never_says "rdclink:"
mkdir elsewhere && cp host.o elsewhere/main.o
works rdclink wrap env -C elsewhere g++ main.o ../libcounter.so -o run
says "warning: main.o: No such file" "any device code in it is left out"
