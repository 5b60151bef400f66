class range:
    start: int
    stop: int
    step: int
    _rounds: int | None

    def __new__(cls, start, stop=None, step: Literal = 1, /):
        if stop is None:
            start, stop = 0, start
        start, stop, step = _index(start), _index(stop), _index(step)
        _guard(step != 0, ValueError, "range() arg 3 must not be zero")
        # Record a step of 1 or -1 in the type, since the generated loop depends on it.
        if _is_constant(step) and step == 1:
            return _make(cls, start, stop, _static(1), None)
        rounds = _count_steps(start, stop, step)
        step = _static(step) if _is_constant(step) and step == -1 else step
        return _make(cls, start, stop, step, rounds if rounds >= 0 else 0x7FFFFFFFFFFFFFFF)

    # The cursor always counts up by one, which is the form that the loop passes recognise.
    def __start__(self):
        return self.start if self._rounds is None else 0

    def __more__(self, cursor):
        return cursor < (self.stop if self._rounds is None else self._rounds)

    def __item__(self, cursor):
        return cursor if self._rounds is None else _op("add", self.start, _op("mul", cursor, self.step))

    def __after__(self, cursor):
        return _op("step", cursor, 1)

    def __len__(self):
        count = _count_steps(self.start, self.stop, self.step)
        _guard(count >= 0, OverflowError, "Python int too large to convert to C ssize_t")
        return count

    # The length, for operations that Python allows on a range of any length. Too long a range is unsupported, not an
    # OverflowError.
    def _size(self):
        count = _count_steps(self.start, self.stop, self.step)
        _guard(count >= 0, UnsupportedError, "the range has more than 2**63 items")
        return count

    def __bool__(self):
        return _count_steps(self.start, self.stop, self.step) != 0

    def __getitem__(self, index):
        if not isinstance(index, slice):
            return self.start + _position(index, self._size(), "range object index out of range") * self.step
        start, stop, step = index.indices(self._size())
        start, stop = _stepped(self.start, start, self.step), _stepped(self.start, stop, self.step)
        return range(start, stop, _stepped(0, step, self.step))

    def __contains__(self, value):
        if not _is_integer(value):
            return _count_equal(self, value) > 0
        is_between = self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        return bool(is_between and int(value) % self.step == self.start % self.step)

    def __reversed__(self):
        stop = _stepped(self.start, -1, self.step)
        if _is_constant(self.step):
            return range(_stepped(self.stop, -1, self.step), stop, -self.step)
        return range(self.start + (self._size() - 1) * self.step, stop, _stepped(0, -1, self.step))

    def __eq__(self, other):
        if not isinstance(other, range):
            return NotImplemented
        count = self._size()
        return (
            count == other._size()
            and (count < 1 or self.start == other.start)
            and (count < 2 or self.step == other.step)
        )

    def index(self, value, /):
        if value not in self:
            raise ValueError(
                f"{value!r} is not in range" if isinstance(value, int) else "sequence.index(x): x not in sequence"
            )
        return (int(value) - self.start) // self.step

    def count(self, value, /):
        return int(value in self)

    def __repr__(self):
        return f"range({self.start}, {self.stop}{'' if self.step == 1 else f', {self.step}'})"


# Returns `start + count * step`. Overflow raises even under Numba's arithmetic, since a wrapped bound would give a
# different range.
def _stepped(start, count: Literal, step: Literal):
    distance = _op("mul", count, step)
    overflows = _overflows("mul", count, step) or _overflows("add", start, distance)
    _guard(not overflows, UnsupportedError, "a bound of the range does not fit in 64 bits")
    return _op("add", start, distance)


# The number of items in a range. A count of 2**63 or more wraps to a negative number.
def _count_steps(start, stop, step: Literal):
    low, high = (start, stop) if step > 0 else (stop, start)
    if low >= high:
        return 0
    gap = _cast(_op("sub", _op("sub", high, low), 1), uint64)
    return _op("add", _cast(_op("div", gap, _magnitude(step)), int), 1)


class slice:
    start: int | None
    stop: int | None
    step: int | None

    def __new__(cls, start, stop=..., step=None, /):
        return _make(cls, None, start, None) if stop is ... else _make(cls, start, stop, step)

    def indices(self, length, /):
        _guard(length >= 0, ValueError, "length should not be negative")
        return self._indices(length)

    def _indices(self, length):
        step = 1 if self.step is None else _index(self.step)
        _guard(step != 0, ValueError, "slice step cannot be zero")
        low, high = (0, length) if step > 0 else (-1, _op("sub", length, 1))
        start = _clamp(self.start, length, low, high, low if step > 0 else high)
        return start, _clamp(self.stop, length, low, high, high if step > 0 else low), step

    # The first position, the number of positions and the step, in a sequence of this length.
    def _span(self, length):
        start, stop, step = self._indices(length)
        count = _count_steps(start, stop, step)
        return start if count > 0 else 0, count, step

    def __repr__(self):
        return f"slice({self.start}, {self.stop}, {self.step})"


def _clamp(bound, length, low, high, default):
    if bound is None:
        return default
    bound = _index(bound)
    return max(_op("add", bound, length), low) if bound < 0 else min(bound, high)
