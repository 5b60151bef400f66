# A tuple's length is part of its type. One whose length is known only at run time is a `vartuple`, which behaves the
# same for users.


class _AnyTuple(sequence):
    def index(self, item, start=None, stop=None, /):
        at = _find(self, item, start, stop)
        _guard(at >= 0, ValueError, "tuple.index(x): x not in tuple")
        return at

    def count(self, item, /):
        return _count_equal(self, item)

    def __hash__(self):
        return _hash_items(self)

    def __add__(self, other):
        if not isinstance(other, _AnyTuple):
            return NotImplemented
        if isinstance(self, tuple) and isinstance(other, tuple):
            return _grown((*self, *other))
        return vartuple(_listed(self) + _listed(other))

    def __mul__(self, times: Literal):
        if not _is_integer(times):
            return NotImplemented
        if isinstance(self, tuple) and _is_constant(times) and times * len(self) <= 32:
            return _fold(lambda all, _: (*all, *self), _indices(times), ())
        return vartuple(_listed(self) * times)

    def __rmul__(self, times: Literal):
        return self.__mul__(times)

    def __eq__(self, other):
        if not isinstance(other, _AnyTuple):
            return NotImplemented
        if isinstance(self, tuple) and isinstance(other, tuple):
            if len(self) == len(other) and _holds_instance(_type_of((self, other))):
                return _all_match(self, other)
            return len(self) == len(other) and _all(_map(_matches, self, other))
        return _are_equal(self, other)

    def __lt__(self, other):
        return _order_tuples(self, other, lambda a, b: a < b) if isinstance(other, _AnyTuple) else NotImplemented

    def __le__(self, other):
        return _order_tuples(self, other, lambda a, b: a <= b) if isinstance(other, _AnyTuple) else NotImplemented

    def __gt__(self, other):
        return _order_tuples(self, other, lambda a, b: a > b) if isinstance(other, _AnyTuple) else NotImplemented

    def __ge__(self, other):
        return _order_tuples(self, other, lambda a, b: a >= b) if isinstance(other, _AnyTuple) else NotImplemented


class tuple(_AnyTuple):
    def __new__(cls, items=(), /):
        if _is_instance(items) and isinstance(items, _AnyTuple) and not _has_member(items, "__iter__"):
            return items._as_tuple()
        return items if isinstance(items, _AnyTuple) and not _is_instance(items) else vartuple(_listed(items))

    def __len__(self):
        return _count(self)

    def __repr__(self):
        if len(self) == 0:
            return "()"
        text = _fold(lambda text, item: text + ", " + repr(item), self[1:], "(" + repr(self[0]))
        return text + (",)" if len(self) == 1 else ")")


# Converts a long tuple to a `vartuple`. Otherwise a tuple that a loop or recursion extends would need endlessly many
# types.
def _grown(items):
    return items if len(items) <= 6 or _is_numba() or _on_device() else vartuple(_listed(items))


# Stops at the first difference, since the user's `__eq__` may have effects, or may recurse through a cycle.
def _all_match(left, right):
    return len(left) == 0 or _matches(left[0], right[0]) and _all_match(left[1:], right[1:])


# Compares tuples by their first differing items, or by their lengths if there are none.
def _order_tuples(left, right, compare):
    if not isinstance(left, tuple) or not isinstance(right, tuple):
        return _order_sequences(left, right, compare)
    if len(left) == 0 or len(right) == 0:
        return compare(len(left), len(right))
    if _matches(left[0], right[0]):
        return _order_tuples(left[1:], right[1:], compare)
    return bool(compare(left[0], right[0]))
