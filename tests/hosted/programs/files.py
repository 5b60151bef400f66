import io
import os
import sys
import tempfile
import time
from fractions import Fraction

folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)


def main(name, mode, count, is_exact):
    began = time.time()
    print("writing", name)
    with open(name, mode) as file:
        for i in range(count):
            file.write(f"{i} é\n")
    with open(name + ".bin", "wb") as file:
        for i in range(count):
            file.write(b"%c%3d%b|" % (i % 256, i, b"x"))
    total = 0
    for line in open(name):
        total += int(line.split()[0])
    print(total, time.time() >= began)
    return Fraction(total, 3) if is_exact else total


# A bailout after the writes must leave nothing for the second run to see.
for name, mode in [("a", "w"), ("a", "a"), ("a", "a"), ("b", "x"), ("a", "w")]:
    for is_exact in (False, True):
        path = f"{name}{is_exact}"
        print(main(path, mode, 300, is_exact), os.path.getsize(path), open(path + ".bin", "rb").read()[-12:])


def first_line(name):
    for _ in range(2):
        with open(name) as file:
            line = file.readline()
    return line


def unflushed(name):
    writer = open(name, "w")
    for _ in range(3):
        writer.write("pending")
    seen = open(name).read()
    writer.close()
    return seen


with open("broken", "wb") as file:
    file.write(b"fine\n\xff\n")
for name in ("aFalse", "broken", "absent", "."):
    try:
        print(first_line(name))
    except (OSError, ValueError) as error:
        print(type(error).__name__, error)
print(repr(unflushed("c")))


def log(out, data, count):
    for i in range(count):
        print(i, file=out, flush=i == 3)
        sys.stdout.write(".")
        sys.stderr.write("!")
        data.write(bytes([i]))
    return out, hasattr(out, "write")


def describe(out):
    for _ in range(3):
        facts = hasattr(out, "tell"), type(out).__name__, bool(out), isinstance(out, str), repr(out)[:5]
    return facts


def is_stdout(out):
    for _ in range(3):
        found = out is sys.stdout
    return found


def name_of(out):
    for _ in range(3):
        name = type(out).__name__
    return name


with open("log", "w") as out, open("data", "wb") as data:
    for target in (out, io.StringIO(), sys.stdout):
        same, *facts = log(target, data, 5)
        print(same is target, facts, is_stdout(target), describe(target), name_of(target))
        print(target.tell() if target is out else "")
print(open("log").read().split(), open("data", "rb").read())
try:
    log(out, data, 5)
except ValueError as error:
    print(error)


def search(depth, trail, status):
    try:
        for step in range(3):
            trail.append(step)
            if len(trail) > 20:
                sys.exit(status)
            if depth:
                search(depth - 1, trail, status)
    finally:
        trail.append(-depth)


for status in (None, 0, 3, True, "failed", "", 2.5):
    trail = []
    try:
        search(3, trail, status)
    except SystemExit as error:
        print(repr(error.code), error.args, trail)
os.chdir("/")
folder.cleanup()
