import numpy as np


def share(a, b, n):
    for i in range(n):
        a[i % 3] += 1
        b[i % 3] += a[i % 3] % 5
    return a


row = [0, 0, 0]
print(share(row, row, 300_000) is row, row)


def grow(grid, n):
    for i in range(n):
        grid[i % 4][0] += 1
    grid.append(grid[0])
    return grid[1]


inner = [0]
grid = [inner, inner, [5], [6]]
third = grid[2]
print(grow(grid, 300_000) is inner, grid, grid[4] is inner, grid[2] is third)


def shift(a, b, n):
    for _ in range(n):
        for i in range(len(a)):
            a[i] = (b[i] + 1) % 1000


data = np.arange(200)
shift(data[1:], data[:-1], 500)
print(data.sum())
shift(data[::-1], data, 500)
print(data.sum())


def pick(a, n):
    for _ in range(n):
        a += 1
    return a, a[2:], a.T


same, tail, turned = pick(data, 30_000)
tail[0] = -1
print(same is data, data[2], np.shares_memory(turned, data))


def tally(counts, words, n):
    for i in range(n):
        word = words[i % len(words)]
        counts[word] = counts.get(word, 0) + 1
        if i % 1000 == 999:
            del counts[words[0]]


counts = {"z": 1}
keys = counts.keys()
tally(counts, ["b", "a", "é", "c"], 200_001)
print(counts, list(keys))


def remember(x, seen=[]):
    total = 0
    for i in range(50_000):
        total += i % x
    seen.append(total)
    return seen


print([len(remember(x)) for x in range(1, 12)], remember.__defaults__)

u = np.zeros(50)
v = np.ones(50)
first, second = u, v
for step in range(20_001):
    u, v = v, u
    u[1:-1] = 0.5 * (v[2:] + v[:-2])
print(u is second, v is first, u[:3], step)

items = [1, 2.5, None, "x", True, (1, 2)]
found = []
for i in range(120_000):
    if i % 20_001 == 0:
        found.append(items[i % 6])
print(found)


def whole_view(a):
    for i in range(len(a)):
        a[i] += 1
    return a[:]


original = np.zeros(50_000)
print([whole_view(original) is original for _ in range(20)], original[0])
