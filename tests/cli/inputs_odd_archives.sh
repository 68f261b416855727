#!/bin/bash
# Every archive that the host linker reads is read.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && pure
links() {
  works program run left.o "$@" && never_says "rdclink: error"
  same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols run)"
}
# Members with a path, in the header or in the table of long names.
mkdir -p a "source/dévice code"
cp counter.o a/c.o && cp counter.o "source/dévice code"
ar rcsP short.a a/c.o
ar rcsP long.a "source/dévice code/counter.o"
ar rcsP absolute.a "$PWD/counter.o"
for archive in short.a long.a absolute.a; do links $archive && silent; done
works rdclink inspect long.a
says "long.a(source/dévice code/counter.o)"

ar rcs padded.a counter.o && head -c 100 /dev/zero >>padded.a
links padded.a && silent

if have llvm-ar; then
  SYM64_THRESHOLD=1 llvm-ar rcs wide.a counter.o
  links wide.a && silent
  llvm-ar --format=darwin rcs darwin.a "source/dévice code/counter.o"
  ! have ld.lld || { links darwin.a -fuse-ld=lld && silent; }
fi

# A thin archive can hold some members of an ordinary one.
ar rcs both.a pure.o counter.o
ar rcsT view.a both.a
python3 - <<'EOF'
data = open("view.a", "rb").read()
open("part.a", "wb").write(b"!<thin>\n" + data[data.index(b"//  "):-120] + data[-60:])
EOF
rdclink link -o image.o left.o part.a
same "count counter_kernel(int*) left_kernel(int*) next_count()" "$(image_symbols image.o)"

# The linker opens only the members that it needs.
gcc -c -xc - -o first.o <<<'int first;' && gcc -c -xc - -o gone.o <<<'int gone;'
ar rcsT holed.a first.o gone.o counter.o
rm gone.o
links holed.a
says "warning: holed.a(gone.o): No such file"
