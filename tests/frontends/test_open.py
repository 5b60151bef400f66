"""`open` in the standalone binary, beside CPython."""

import os
import subprocess
import sys

PROGRAM = r"""
with open("notes.txt", "w") as out:
    print("caf\u00e9", 1, file=out)
    out.writelines(["two\r\n", "three\rfour"])
print(out.closed, open("notes.txt", "a").write("\n"), open("notes.txt").read().split("\n"))
with open("notes.txt", encoding="latin-1") as lines:
    print(ascii(lines.readline()), [line for line in lines], lines.readlines())
with open("notes.txt", "rb") as raw:
    print(raw.read(3), raw.tell(), raw.readline(), raw.seek(-2, 2), raw.read())
for path, mode in (("absent", "r"), ("notes.txt", "x"), (".", "r")):
    try:
        open(path, mode)
    except OSError as error:
        print(type(error).__name__, error)
try:
    out.write("late")
except ValueError:
    print("closed")
never_closed = open("data.bin", "wb")
never_closed.write(bytes(range(5)))
"""


def test_files_read_and_write_as_in_python(tmp_path):
    results = []
    for name, command in {"python": [sys.executable], "jitpad": [os.environ["JITPAD"], "run"]}.items():
        folder = tmp_path / name
        folder.mkdir()
        (folder / "program.py").write_text(PROGRAM)
        printed = subprocess.run([*command, "program.py"], cwd=folder, capture_output=True, text=True)
        results.append((printed.stdout, printed.stderr, {it.name: it.read_bytes() for it in folder.iterdir()}))
    assert results[0] == results[1]
