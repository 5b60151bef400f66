# Checks that are made before a loop give the same answers, errors and partial stores as checks inside it.
import numpy as np

BIG = 9223372036854775807


def copy(to, source, start, stop, shift):
    for i in range(start, stop):
        to[i] = source[i + shift] + source[40 - 2 * i if i > 30 else 0]


def mirrored(to, row, stop):
    for j in range(stop):
        to[row, stop - 1 - j] = j


def count(start, stop):
    rounds = 0
    for _ in range(start, stop):
        rounds += 1
    return rounds


source = np.arange(20)
for start, stop, shift in ((0, 20, 0), (0, 20, -3), (-20, 0, 0), (5, 5, 99), (0, 20, 5), (0, 30, -10), (-25, 0, 0)):
    to = np.zeros(20, dtype=np.int64)
    try:
        copy(to, source, start, stop, shift)
    except IndexError as error:
        print(error)
    print(to)

grid = np.zeros((2, 12), dtype=np.int64)
for row, stop in ((0, 12), (-1, 10), (2, 0), (2, 10), (0, 13)):
    try:
        mirrored(grid, row, stop)
    except IndexError as error:
        print(error)
print(grid)
print(count(0, 100_001), count(-70_000, 3), count(BIG - 40_000, BIG), count(5, -5))
