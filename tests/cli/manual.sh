#!/bin/bash
# The tutorial and the README print what they say, and the manual agrees with the program.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

root=$TESTS/..
python3 "$TESTS/tools/manual.py" links "$root"
python3 "$TESTS/tools/manual.py" names "$root"/docs/{commands.md,rdclink.1}

unset CMAKE_GENERATOR
follow=(python3 "$TESTS/tools/follow.py")
gpu=()
! has_gpu || gpu=(--gpu)
mkdir tutorial readme
(cd tutorial && works "${follow[@]}" "$root/docs/tutorial.md" "${gpu[@]}" && says "11 commands")
(cd readme && works "${follow[@]}" "$root/README.md" "${gpu[@]}" && says "1 commands")
registers "image: count show" readme/build/app

# The test that contributors are shown.
# shellcheck disable=SC2016
sed -n '/^```bash/,/^```$/{/^```/!p}' "$root/docs/contributing.md" >example.sh
grep -q ^counts example.sh
bash example.sh

# Each check can fail.
mkdir docs && echo '[here](README.md#gone)' >README.md
fails python3 "$TESTS/tools/manual.py" links . && says "README.md#gone leads nowhere"
grep -v spare "$root/docs/rdclink.1" >short.1
fails python3 "$TESTS/tools/manual.py" names "$root/docs/commands.md" short.1 && says "--spare is only in"
# shellcheck disable=SC2016
printf '```console\n$ echo 1\n2\n```\n' >wrong.md
fails "${follow[@]}" wrong.md && says "but the page says"
