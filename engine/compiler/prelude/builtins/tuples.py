class tuple(sequence):
    def __new__(cls, items=(), /):
        if not isinstance(items, tuple):
            raise UnsupportedError(
                f"tuple() of a {_name_of_type(items)} is not supported, since its length is not known when compiling"
            )
        return items

    def __len__(self):
        return _count(self)

    def __add__(self, other):
        return (*self, *other) if isinstance(other, tuple) else NotImplemented

    def __eq__(self, other):
        if not isinstance(other, tuple):
            return NotImplemented
        return len(self) == len(other) and _all(_map(lambda a, b: bool(a == b), self, other))

    def __lt__(self, other):
        return _order_tuples(self, other, lambda a, b: a < b) if isinstance(other, tuple) else NotImplemented

    def __le__(self, other):
        return _order_tuples(self, other, lambda a, b: a <= b) if isinstance(other, tuple) else NotImplemented

    def __gt__(self, other):
        return _order_tuples(self, other, lambda a, b: a > b) if isinstance(other, tuple) else NotImplemented

    def __ge__(self, other):
        return _order_tuples(self, other, lambda a, b: a >= b) if isinstance(other, tuple) else NotImplemented

    def __repr__(self):
        if len(self) == 0:
            return "()"
        text = _fold(lambda text, item: text + ", " + repr(item), self[1:], "(" + repr(self[0]))
        return text + (",)" if len(self) == 1 else ")")


# The first pair of items that differ decides, and failing that the lengths.
def _order_tuples(left, right, compare):
    if len(left) == 0 or len(right) == 0:
        return compare(len(left), len(right))
    if left[0] == right[0]:
        return _order_tuples(left[1:], right[1:], compare)
    return bool(compare(left[0], right[0]))
