#!/bin/bash
# Names with quotes, newlines, $ or ; stay data, and temporary files are private.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left
# shellcheck disable=SC2016
odd='a "b'"'"' $(touch ran);`touch ran`,#'
mkdir "$odd" tmp
export TMPDIR=$PWD/tmp
cp counter.o "$odd/new
line.o"
rdclink wrap g++ -shared "$odd/new
line.o" -o "$odd/lib$odd.so"
plain_program host
registers "image: count counter_kernel" ./host "+$odd/lib$odd.so" counter
rdclink inspect --json "$odd/lib$odd.so" | ODD=$odd python3 -c '
import json, os, sys
assert json.load(sys.stdin)["files"][0]["tables"][0]["name"] == "lib" + os.environ["ODD"] + ".so"'
works rdclink inspect --dot "$odd/lib$odd.so"
says 'label="liba \"b'
works rdclink link -o image.o --depfile image.d "$odd"/new*
says 'image.d cannot hold the name' 'new\x0aline.o'

# shellcheck disable=SC2016
spaced='wéird $x #1:.o'
cp counter.o "$spaced"
rdclink link -o image.o --depfile image.d "$spaced"
printf 'include image.d\nimage.o:\n\tfalse\n' >Makefile
make -q image.o
touch -d '1 hour' "$spaced"
fails make -q image.o

# A member's name, a module id and a symbol.
ar rc climbing.a counter.o
sed -i 's|counter.o/      |../../escaped/  |' climbing.a
rdclink link -o image.o climbing.a
# shellcheck disable=SC2016
python3 -c '
data = open("counter.o", "rb").read()
open("strange.o", "wb").write(data.replace(b"_10_counter_cu_", b"\";\n$(touch r)\x1b\\"))'
program run -rdynamic strange.o
shown=$(rdclink inspect strange.o)
# shellcheck disable=SC2016
[[ $shown == *'";\x0a$(touch r)\x1b'* ]] || fail "the id is not shown as text"
computes 1 ./run counter
same "" "$(find . -name escaped -o -name ran -o -name r)"

# shellcheck disable=SC2016
fake_toolkit 'stat -c %a . sm_90.a >"$HERE/modes"'
rdclink link -o image.o counter.o
same "700 600" "$(paste -sd ' ' modes)"
same "" "$(ls -A tmp)"
