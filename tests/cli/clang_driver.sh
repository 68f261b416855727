#!/bin/bash
# With clang as the driver, device code is linked once: by rdclink, or by clang where only it can.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"
# shellcheck source=tests/fixtures/clang.sh
. "$TESTS/fixtures/clang.sh"

by_clang counter && by_clang user left && user one answer && pure && host_object
rest=(-L. "-Wl,-rpath,$PWD" "${SHARED_CUDART[@]}" -ldl)
images() { rdclink inspect "$1" | sed '/^[^ ]/{1!Q}' | grep -c "linked code" || true; }
library counter counter.o

# Each of these would make clang link the code again, without that of the library.
for flags in --offload-link "${NEW_FORMAT[*]}" "-fopenmp --offload-arch=sm_90 -nodefaultlibs -lc"; do
  # shellcheck disable=SC2086
  works rdclink wrap "${CLANG[@]}" $flags host.o left.o -rdynamic -o run -lcounter "${rest[@]}" && silent
  same 1 "$(images run)"
  counts "1 2" ./run left counter
done

# A source on the link line.
cp "$TESTS/fixtures/user.cu" . && cp user.cu user.cpp
for source in user.cu "-x cuda user.cpp"; do
  # shellcheck disable=SC2086
  works rdclink wrap "${CLANG[@]}" "${NEW_FORMAT[@]}" -I"$TESTS/cases" -DNAME=direct -DCALLED=next_count -fPIC -shared \
    $source -o libdirect.so -lcounter "${rest[@]}" && silent
  program direct -ldirect
  counts "1 2" ./direct direct counter
done

# A project's launcher sees that compile too.
forwarder launcher /usr/bin/env 'echo "$*" >>launched'
works rdclink wrap ./launcher --rdclink-command "${CLANG[@]}" "${NEW_FORMAT[@]}" -I"$TESTS/cases" -DNAME=direct \
  -DCALLED=next_count -fPIC -shared user.cu -o libdirect.so -lcounter "${rest[@]}"
same 1 "$(grep -c 'user.cu .* -c -o ' launched)"

cp -r "$TESTS/../docs/examples" .
works make -C examples/clang CLANG="${CLANG[*]}" CUDA="$CLANG_TOOLKIT" && never_says rdclink:
registers "image: consume factor" examples/clang/run
computes "the kernel computed 42" examples/clang/run

# What only clang can link.
mv counter.o cubin.o && by_clang counter -foffload-lto && mv counter.o bitcode.o
fails rdclink wrap "${CLANG[@]}" host.o bitcode.o -o lost "${rest[@]}"
says "error: bitcode.o: its device code is in LLVM bitcode" -foffload-lto --offload-link
by_itself=("${CLANG[@]}" --offload-link -rdynamic host.o "${rest[@]}")
"${by_itself[@]}" bitcode.o -o stock "${rest[@]}" 2>/dev/null || { skip "this clang cannot link device code itself" && exit; }
works rdclink wrap "${by_itself[@]}" bitcode.o -o lto "${rest[@]}" && never_says rdclink:
works rdclink check lto && silent
computes 1 ./lto counter
works rdclink wrap "${CLANG[@]}" "${NEW_FORMAT[@]}" -foffload-lto -I"$TESTS/cases" host.o "$TESTS/fixtures/counter.cu" -o at_once "${rest[@]}"
never_says rdclink:
works rdclink wrap "${by_itself[@]}" bitcode.o left.o one.o pure.o -o both "${rest[@]}"
says "warning: bitcode.o: clang links its device code, since bitcode.o has LLVM bitcode" "with nvcc's code"
same 2 "$(images both)"
works rdclink check both && silent
computes "1 2 42" ./both counter left one
works rdclink wrap "${CLANG[@]}" --offload-link -shared bitcode.o -o liblto.so "${rest[@]}"
says "warning: bitcode.o: clang links its device code"
absent liblto.rdc.a
works rdclink wrap --plugin "${CLANG[@]}" --offload-link -shared bitcode.o -o liblto.so "${rest[@]}" && never_says rdclink:

[[ $(uname -m) == x86_64 ]] || { skip "the sample is for x86_64" && exit; }
works rdclink wrap --dry-run "${CLANG[@]}" --offload-link -shared cubin.o "$TESTS/samples/offload_openmp.o" -o libomp.so "${rest[@]}"
says "cubin.o: clang links its device code, since" "offload_openmp.o has offload code that is not CUDA's" "without OpenMP offload"
