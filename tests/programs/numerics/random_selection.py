# Integers of each width, shuffles and choices, and seeding.
import numpy as np

rng = np.random.default_rng(42)
print(rng.random(), rng.random(2), rng.random(3, dtype=np.float32))
print(repr(rng.integers(10)), rng.integers(-5, 5, 6), rng.integers(1, 6, (2, 2), endpoint=True), rng.integers(2**50))
print(rng.integers(0, 200, 7, dtype=np.uint8), rng.integers(-9, 9, 3, np.int16), rng.integers(0, 2, 5, dtype=bool))
print(rng.integers(0, 2**63, 2, dtype=np.uint64), rng.integers([0, 100], 200))
print(rng.permutation(6), rng.permutation(np.arange(6).reshape(3, 2)))
print(rng.choice(9), rng.choice([1.5, 2.5], 3), rng.choice(10, 4, replace=False))
print(rng.choice(20000, 900, replace=False)[:3], rng.choice(4, 3, replace=False, p=[0.7, 0.1, 0.1, 0.1]))
print([child.random() for child in rng.spawn(2)], np.random.default_rng([1, 2**40, 3, 4]).random())

np.random.seed(8)
cards = [1, 2, 3, 4, 5]
np.random.shuffle(cards)
print(cards, np.random.randint(0, 200, 7, dtype=np.uint8), np.random.choice(3, 5, p=[0.1, 0.2, 0.7]))
try:
    np.random.randint(5, 5)
except ValueError as e:
    print(e)
try:
    np.random.choice(3, 4, replace=False)
except ValueError as e:
    print(e)
