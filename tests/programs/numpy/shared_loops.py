# Plain loops that are long enough to run on threads. An error must leave what Python leaves.
import math
import numpy as np

def slow(x):
    for _ in range(100):
        x = math.sqrt(x + 1.0)
    return x

def rows(out, divisors):
    for i in range(len(out)):
        for j in range(out.shape[1]):
            out[i, j] = slow(float(i + j)) + 1 // int(divisors[i])

def columns(out, divisors):
    for j in range(out.shape[1]):
        for i in range(len(out)):
            out[i, j] = slow(float(i + j)) + 1 // int(divisors[j])

def flat(out, divisors):
    n = len(out)
    cells = out.ravel()
    for i in range(n):
        for j in range(n):
            cells[i * n + j] = slow(float(i + j)) + 1 // int(divisors[i])

def after_failing_at(fill, at):
    out, divisors = np.full((64, 64), -1.0), np.ones(64, np.int64)
    divisors[at] = 0
    try:
        fill(out, divisors)
    except ZeroDivisionError:
        return int((out > 0).sum()), int((out == -1).sum())
    return 0, 0

for at in (0, 1, 2, 3, 17, 40, 41, 63):
    print(after_failing_at(rows, at), after_failing_at(columns, at), after_failing_at(flat, at))

# Each row depends on the one before, but only if the arrays overlap.
def shifted(to, source):
    for i in range(len(to)):
        for j in range(to.shape[1]):
            to[i, j] = source[i, j] + slow(1.0)

grid = np.zeros((65, 64))
shifted(grid[1:], grid[:-1])
print(grid[-1, -1], grid.sum())
shifted(grid[1:], grid[:-1].copy())
print(grid[-1, -1], grid.sum())

def bits_and_most(out):
    bits, most = 0, -5
    for i in range(len(out)):
        out[i] = slow(float(i))
        bits ^= i * 7 & 1023
        most = max(most, i * 37 % 1001)
    return bits, most

print(bits_and_most(np.zeros(3000)))
