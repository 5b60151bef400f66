from numba import njit, types
from numba.typed import Set


@njit
def distinct(values):
    seen = Set.empty(types.int32)
    for value in values:
        seen.add(value)
    return seen


seen = distinct((3, 1, 3, 2))
other = seen.copy()
other.discard(1)
other.add(7)
print(len(seen), 1 in seen, 1 in other, sorted(seen), sorted(other))
