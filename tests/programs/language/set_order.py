# Sets of numbers and tuples come out in CPython's order, whatever was done to them.
import random

random.seed(5)
digest = 0
for size in (3, 7, 20, 90, 400):
    a = {random.randrange(-50, 8 * size) for _ in range(size)}
    b = set(random.randrange(8 * size) for _ in range(size // 2))
    for key in list(a)[::3]:
        a.discard(key)
    a.update(random.randrange(10**12) for _ in range(size // 3))
    results = [a, b, a | b, b | a, a & b, b & a, a - b, b - a, a ^ b, a.copy(), set(list(a)), a.union(range(9))]
    c = set(a)
    c -= b
    c ^= set(range(0, 40, 3))
    c |= b
    results += [c, a.difference(list(b)), a.intersection(range(99)), set(dict.fromkeys(b)), {c.pop(), c.pop()}]
    for result in results:
        for key in result:
            digest = (digest * 31 + key) % 1_000_000_007
    print(size, digest)
print({100, 8, 16, 0, 24}, {33, 1, 65}, [n for n in {40, 8, 72, 104, 5}], {0.5, -2.25, 1e100}, {(1, 2), (2, 1), (0, 0)})
print(hash(-1), hash(2**61), hash(1.5), hash((1, 2.5)), hash(frozenset([1, 2])), hash(3 + 4j), {1, 1.0, True})
print({frozenset([1, 2]), frozenset([3])}, set().union(*[{1}, {9}, {17}]), {1, 2} in {frozenset([2, 1])})
