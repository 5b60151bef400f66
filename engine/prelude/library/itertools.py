import operator


def count(start=0, step=1):
    while True:
        yield start
        start = start + step


def cycle(iterable, /):
    seen = _new_list(list[_item_type(iterable)], 0)
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(object, times=None):
    for _ in count() if times is None else range(times):
        yield object


@_attr.may_grow
def accumulate(iterable, func=None, *, initial=None):
    found = None if initial is None else (initial,)
    if found is not None:
        yield initial
    for item in iterable:
        found = (item if found is None else found[0] + item if func is None else func(found[0], item),)
        yield found[0]


class chain:
    def __new__(cls, *iterables: spread):
        return chain.from_iterable(_gathered(iterables))

    @staticmethod
    def from_iterable(iterables, /):
        for iterable in iterables:
            yield from iterable


def compress(data, selectors):
    return (item for item, is_wanted in zip(data, selectors) if is_wanted)


def takewhile(predicate, iterable, /):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable, /):
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and bool(predicate(item))
        if not is_dropping:
            yield item


def filterfalse(predicate, iterable, /):
    return (item for item in iterable if not (item if predicate is None else predicate(item)))


def starmap(function, iterable, /):
    return (function(*arguments) for arguments in iterable)


def islice(iterable, *bounds):
    part = slice(*bounds)
    start, stop, step = part.start or 0, _LIMITLESS if part.stop is None else part.stop, part.step or 1
    _guard(
        start >= 0 and stop >= 0 and step > 0,
        ValueError,
        _paraphrase("Indices for islice() must be None or not negative"),
    )
    return (item for at, item in zip(range(max(start, stop)), iterable) if at >= start and (at - start) % step == 0)


_LIMITLESS = 2**63 - 1


def pairwise(iterable, /):
    previous = None
    for item in iterable:
        if previous is not None:
            yield previous[0], item
        previous = (item,)


def zip_longest(*iterables, fillvalue=None):
    sources = _map(iter, iterables)
    while True:
        row = _map(lambda source: source._next(), sources)
        if _all(_map(lambda found: found is None, row)):
            return
        yield _map(lambda found: fillvalue if found is None else found[0], row)


def groupby(iterable, key=None):
    labelled = map(lambda item: (item if key is None else key(item), item), iterable)
    return _groups(labelled, _new_list(list[_item_type(labelled)], 1), _buffer(int, 1))


# Yields the groups of `groupby`. They share the source, one item of lookahead, and the number of the only group that
# may still read.
def _groups(labelled, ahead, current):
    while _look_ahead(labelled, ahead):
        label = ahead[0][0]
        yield label, _group(labelled, ahead, label, current, current[0])
        current[0] += 1
        while _look_ahead(labelled, ahead) and _matches(label, ahead[0][0]):
            ahead.pop()
            _step("poll")


def _group(labelled, ahead, label, current, number):
    while current[0] == number and _look_ahead(labelled, ahead) and _matches(label, ahead[0][0]):
        yield ahead.pop()[1]


def _look_ahead(labelled, ahead):
    if not ahead and (found := labelled._next()) is not None:
        ahead.append(found[0])
    return len(ahead) > 0


# A tuple of the items at these positions. Its length is part of its type if `count` is a small constant.
def _pick(pool, positions, count: Literal):
    if _is_constant(count) and count <= 8:
        return _map(lambda at: pool[positions[at]], _indices(count))
    picked = _new_list(type(pool), count)
    for at in range(count):
        picked.append(pool[positions[at]])
    return vartuple(picked)


def _pool(iterable, r):
    _guard(_index(r) >= 0, ValueError, "r must be non-negative")
    return _listed(iterable)


def combinations(iterable, r: Literal):
    return _rising_picks(_pool(iterable, r), _index(r), 1)


def combinations_with_replacement(iterable, r: Literal):
    return _rising_picks(_pool(iterable, r), _index(r), 0)


# Yields combinations whose positions increase by at least `gap`: 1 without replacement, and 0 with it.
def _rising_picks(pool, r: Literal, gap):
    positions = _listed(at * gap for at in range(r))
    while r == 0 or positions[-1] < len(pool):
        yield _pick(pool, positions, r)
        at = r - 1
        while at >= 0 and positions[at] == len(pool) - 1 - (r - 1 - at) * gap:
            at -= 1
        if at < 0:
            return
        positions[at] += 1
        for later in range(at + 1, r):
            positions[later] = positions[later - 1] + gap


def permutations(iterable, r: Literal = None):
    pool = _pool(iterable, 0 if r is None else r)
    return _arrangements(pool, len(pool) if r is None else _index(r))


def _arrangements(pool, r: Literal):
    positions = _listed(range(len(pool)))
    while r <= len(pool):
        yield _pick(pool, positions, r)
        # With the unused positions in descending order, the next full permutation differs within the first `r`.
        _reverse_from(positions, r)
        if not _advance(positions):
            return


def _reverse_from(positions, low):
    for high in range(len(positions) - 1, (low + len(positions) - 1) // 2, -1):
        positions[low], positions[high] = positions[high], positions[low]
        low += 1


def _advance(positions):
    pivot, larger = len(positions) - 2, len(positions) - 1
    while pivot >= 0 and positions[pivot] > positions[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    while positions[larger] < positions[pivot]:
        larger -= 1
    positions[pivot], positions[larger] = positions[larger], positions[pivot]
    _reverse_from(positions, pivot + 1)
    return True


def product(*iterables: spread, repeat: Literal = 1):
    iterables = _gathered(iterables)
    pools = _map(_listed, iterables) if isinstance(iterables, tuple) else _listed(map(_listed, iterables))
    return _products(pools * repeat)


def _products(pools):
    sizes = _listed(map(len, pools))
    positions = _listed(0 for _ in sizes)
    while 0 not in sizes:
        if isinstance(pools, tuple):
            yield _map(lambda pool, at: pool[positions[at]], pools, _indices(len(pools)))
        else:
            yield tuple(map(operator.getitem, pools, positions))
        at = len(sizes) - 1
        while at >= 0 and positions[at] == sizes[at] - 1:
            positions[at] = 0
            at -= 1
        if at < 0:
            return
        positions[at] += 1
