# Integers, shuffles and choices.


class _Sampler:
    def _integers(self, low, high, size, element, endpoint):
        if high is None:
            low, high = 0, low
        if _is_inexact(element):
            raise TypeError(_paraphrase(f"Unsupported dtype {dtype(element)!r} for random integers"))
        if _is_real(low) and _is_real(high) and (size is not None or _size_of(element) < 4):
            samples = _new_array(() if size is None else _as_shape(size), element)
            if samples.size > 0:
                _lend(_rt.draw_integers, (_flat(samples),), *self._stream(), *_bounds(low, high, element, endpoint))
            return samples[()] if size is None else samples
        if _size_of(element) < 4:
            raise UnsupportedError("arrays as the bounds of integers narrower than 32 bits are not supported")

        def draw(low, high):
            least, span = _bounds(low, high, element, endpoint)
            return _cast(_op("add", least, self._draw(_rt.draw_bounded, span)), element)

        return _sample(element, draw, size, low, high)

    def _below(self, limit):
        return _cast(self._draw(_rt.draw_bounded, _cast(limit - 1, uint64)), int)

    def shuffle(self, x, axis=0):
        if not isinstance(x, (ndarray, list)):
            raise TypeError(_paraphrase(f"a {_name_of_type(x)} cannot be shuffled in place"))
        if isinstance(x, ndarray) and x.ndim > 1:
            slabs = np.swapaxes(x, 0, axis)
            slabs[...] = slabs[self.permutation(len(slabs))]
        else:
            for i in range(len(x) - 1, 0, -1):
                j = _cast(self._draw(_rt.draw_masked, _cast(i, uint64)), int)
                x[i], x[j] = x[j], x[i]

    def permutation(self, x, axis=0):
        shuffled = np.arange(_index(x)) if _is_real(x) else np.array(x)
        self.shuffle(shuffled, axis)
        return shuffled

    # `distinct(population, count)` draws positions without replacement.
    def _choose(self, a, size, replace, p, axis, distinct):
        items = a if _is_real(a) or _holds_text(a) else np.asarray(a)
        population = _index(a) if _is_real(a) else len(a) if _holds_text(a) else items.shape[axis]
        shape = () if size is None else _as_shape(size)
        _guard(_all(_map(lambda n: n >= 0, shape)), ValueError, _paraphrase("size cannot be negative"))
        positions = _new_array(shape, int64)
        flat, count = _flat(positions), positions.size
        _guard(population > 0 or count == 0, ValueError, _paraphrase("a cannot be empty unless no samples are taken"))
        option = "replace is False" if isinstance(self, Generator) else "'replace=False'"
        too_many = "Cannot take a larger sample than population when " + option
        _guard(replace or count <= population, ValueError, too_many)
        if p is not None:
            self._choose_weighted(flat, _probabilities(p, population), replace)
        elif replace:
            for i in range(count):
                flat[i] = self._below(population)
        else:
            flat[:] = distinct(population, count)
        if _is_real(a):
            return int(flat[0]) if size is None else positions
        if _holds_text(a):
            raise UnsupportedError("a choice among strings needs an array of strings; choose an index instead")
        chosen = int(flat[0]) if size is None else positions
        return items[chosen] if items.ndim == 1 else np.take(items, chosen, axis)

    # Draws weighted positions. Without replacement, each pass keeps the first draw of every position, and the next pass
    # redraws the duplicates.
    def _choose_weighted(self, positions, weights, replace):
        is_enough = replace or np.count_nonzero(weights) >= len(positions)
        _guard(is_enough, ValueError, _paraphrase("Fewer non-zero entries in p than size"))
        found = 0
        while found < len(positions):
            limits = np.cumsum(weights)
            limits /= limits[-1]
            for _ in range(len(positions) - found):
                position = np.searchsorted(limits, self._draw(_rt.draw_uniform), "right")
                if replace or weights[position] > 0:
                    positions[found], weights[position] = position, 0.0
                    found += 1


def _holds_text(a):
    return (
        isinstance(a, (list, tuple, vartuple))
        and _all(_map(lambda kind: kind is str, np._item_types(a)))
        and not _is_bare(a)
    )


def _is_bare(a):
    return len(np._item_types(a)) == 0


def _probabilities(p, population):
    given = np.asarray(p)
    _guard(given.ndim == 1, ValueError, _paraphrase("'p' must be 1-dimensional"))
    _guard(given.size == population, ValueError, _paraphrase("'a' and 'p' must have same size"))
    weights, tolerance = given.astype(float64, "C"), 2.0 ** (-11.5 if _dtype(given) is float32 else -26.0)
    total = np.sum(weights)
    _guard(total == total, ValueError, _paraphrase("probabilities contain NaN"))
    _guard(not np.any(weights < 0), ValueError, _paraphrase("probabilities are not non-negative"))
    _guard(abs(total - 1) <= tolerance, ValueError, _paraphrase("probabilities do not sum to 1"))
    return weights


# Validates the bounds. Returns the lowest value's bits, and the distance from it to the highest.
def _bounds(low, high, element, endpoint):
    low, high = int(low) if _is_float(low) else low, int(high) if _is_float(high) else high
    is_ordered = low <= high if endpoint else low < high
    # Use NumPy's message for the common case. Its wording varies in the others.
    _guard(is_ordered or low == 0 or endpoint or element is not int64, ValueError, "low >= high")
    _guard(is_ordered, ValueError, _paraphrase("the range from low to high is empty"))
    last = _op("sub", _cast(high, uint64), _cast(not endpoint, uint64))
    is_signed, bits = isinstance(_zeroed(element), signedinteger), 1 if element is bool_ else 8 * _size_of(element)
    most = _op("shr", _cast(-1, uint64), _cast(64 - bits + is_signed, uint64))
    name = dtype(element).name
    _guard(low >= (_op("shl", -1, bits - 1) if is_signed else 0), ValueError, f"low is out of bounds for {name}")
    _guard(high <= 0 or _op("le", last, most), ValueError, f"high is out of bounds for {name}")
    return _cast(low, uint64), _op("sub", last, _cast(low, uint64))
