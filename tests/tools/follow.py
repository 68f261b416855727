"""follow.py PAGE [--gpu]: does what a page of the manual says, in the current folder.

A listing that opens with a comment which names a file is written to that file, or with "Add to"
appended. Each command of a console listing must print what follows it, where ... is any text.
"""

import re
import subprocess
import sys
from pathlib import Path

NEEDS_GPU = re.compile(r"(^| && )build/app\b.*")


def run_command(command: str, expected: str, has_gpu: bool) -> None:
    if not has_gpu and NEEDS_GPU.search(command):
        command, expected = NEEDS_GPU.sub("", command), "..."
    done = subprocess.run(
        ["bash", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    pattern = re.escape(expected).replace(r"\.\.\." + "\\\n", r"(.*\n)*").replace(r"\.\.\.", ".*")
    is_whole_match = expected == "..." or re.fullmatch(pattern, done.stdout)
    if not is_whole_match or bool(done.returncode) != ("error" in expected):
        sys.exit(
            f"$ {command}\n{done.stdout}(status {done.returncode}) but the page says:\n{expected}"
        )


def follow(page: str, has_gpu: bool) -> None:
    count = 0
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if named := re.match(r"(?://|#) (Add to )?(\w+\.\w+)\n", text):
            with open(named[2], "a" if named[1] else "w") as file:
                file.write(text)
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, expected = step.partition("\n")
                run_command(command, expected, has_gpu)
                count += 1
    print(f"{count} commands")


if __name__ == "__main__":
    follow(Path(sys.argv[1]).read_text(), "--gpu" in sys.argv)
