#!/bin/bash
# Whatever is not a link with RDC reaches the compiler word for word.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter
cat >recorder <<'EOF'
#!/bin/bash
printf '%s\n' "$@" >words
exit "${STATUS:-0}"
EOF
chmod +x recorder
untouched() {
  works rdclink wrap ./recorder "$@" && silent
  same "$(printf '%s\n' "$@")" "$(cat words)"
}
host_object
cu whole -rdc=false <"$TESTS/fixtures/counter.cu"
echo 'host.o -lm' >list
untouched host.o whole.o -o "a b" -Wl,-z,now,--as-needed "${STATIC_CUDART[@]}"
untouched @list -o run
untouched @missing -o run
untouched -c main.cpp -o main.o
untouched -r counter.o -o partial.o
untouched --version
untouched qc libcounter.a counter.o
untouched missing.o -o run
STATUS=42 exits 42 rdclink wrap ./recorder host.o
STATUS=43 exits 43 rdclink wrap ./recorder host.o counter.o -o run
exits 127 rdclink wrap no-such-compiler host.o
says "cannot run no-such-compiler"

# A program that brings its own device link keeps it.
"$NVCC" -dlink -arch=sm_90 counter.o -o linked.o
untouched host.o counter.o linked.o -o run

works rdclink wrap --depfile run.d ./recorder host.o -o run
grep -q host.o run.d

# A dry run prints the commands and writes nothing.
rm words
works rdclink wrap --dry-run ./recorder host.o counter.o -o run
says nvlink fatbinary "./recorder" cmake_device_link.o
absent words run
