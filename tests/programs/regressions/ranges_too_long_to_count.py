# A range of 2**63 items or more has no length, but a loop can still start on it.
import numpy as np


def first_two(start, stop, step):
    seen = []
    for item in range(start, stop, step):
        seen.append(item)
        if len(seen) == 2:
            break
    try:
        print(seen, len(range(start, stop, step)))
    except OverflowError:
        print(seen, "no length")


most = 9223372036854775807
least = -most - 1
for start in [-1, 0, 1, most]:
    first_two(start, least, -1)
    first_two(start, least, -2)
for stop in [-1, 0, 1, most]:
    first_two(least, stop, 1)
    first_two(least, stop, 2)
try:
    np.arange(least, most)
except ValueError as error:
    print(error)
