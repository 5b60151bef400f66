import contextlib
import io
import random
import sys
from fractions import Fraction

import numpy as np


def report(n):
    for i in range(n):
        if i % 50_000 == 0:
            print("step", i, i / 7, [i, 0.1], sep="|")
        if i == n - 10:
            print(Fraction(i, 4))


report(300_000)
with contextlib.redirect_stdout(io.StringIO()) as kept:
    report(200_000)
print(repr(kept.getvalue()))

for i in range(300_000):
    if i % 100_000 == 0:
        print("out", i)
        print("err", i, file=sys.stderr)


def draw(n):
    total = 0.0
    for i in range(n):
        total += random.random() + random.randint(1, 6) + np.random.rand()
        if i == n - 7:
            total += float(Fraction(1, 3))
    return total


random.seed(1)
np.random.seed(2)
print(draw(40_000), draw(1000), random.random(), np.random.normal())

generator = np.random.default_rng(3)
total = 0.0
for i in range(80_000):
    total += generator.random() + generator.normal() + random.gauss(0, 1)
print(total, generator.integers(100), random.gauss(0, 1))


def show(a, n):
    for i in range(n):
        a[i % 3] += 0.123456789
    print(a, a[0], f"{a[1]}")


np.set_printoptions(precision=2)
for _ in range(3):
    show(np.zeros(3), 100_000)


def order(n):
    seen = set()
    for i in range(n):
        seen.add(i * 7919 % 1009 * 64)
    return list(seen)[:5], seen.pop()


print(order(200_000), order(200_000))
