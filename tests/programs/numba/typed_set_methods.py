# A typed set has the rest of a set's methods too, which Numba's lacks. The answers are those of Python's sets.
from numba import types
from numba.typed import Set


def of(*keys):
    made = Set.empty(types.int64)
    for key in keys:
        made.add(key)
    return made


keys = of(1, 2, 3)
print(keys.isdisjoint(of(4)), keys.issuperset(of(1)), sorted(keys.symmetric_difference(of(3, 4))))
keys.difference_update(of(1))
keys.symmetric_difference_update(of(5, 6))
keys.intersection_update(of(2, 5, 7))
print(sorted(keys))
