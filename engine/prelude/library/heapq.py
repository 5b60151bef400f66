# Items move exactly as in CPython, since programs print their heaps, and the order of ties depends on position.


def _precedes(heap, first, second):
    size = heap._size
    is_less = first < second
    if _holds_instance(heap.T):
        _guard(heap._size == size, RuntimeError, "list changed size during iteration")
    return is_less


def _rise(heap, top, at, item):
    while at > top:
        parent = _op("sub", at, 1) >> 1
        if not _precedes(heap, item, heap._items[parent]):
            break
        heap._items[at], at = heap._items[parent], parent
    heap._items[at] = item


# Moves the hole down to a leaf and then sifts the item up, which takes fewer comparisons than stopping early.
def _sink(heap, top, item):
    at = top
    while (child := _op("add", _op("add", at, at), 1)) < heap._size:
        right = _op("step", child, 1)
        if right < heap._size and not _precedes(heap, heap._items[child], heap._items[right]):
            child = right
        heap._items[at], at = heap._items[child], child
    _rise(heap, top, at, item)


def _heap(heap):
    if not isinstance(heap, list):
        raise TypeError(_paraphrase(f"a heap must be a list, not {_name_of_type(heap)}"))
    return heap


def heappush(heap, item, /):
    _heap(heap).append(item)
    _rise(heap, 0, heap._size - 1, heap[-1])


def heappop(heap, /):
    _guard(len(_heap(heap)) > 0, IndexError, "index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap, item, /):
    _guard(len(_heap(heap)) > 0, IndexError, "index out of range")
    least = heap._items[0]
    _sink(heap, 0, _admit(heap, 0, item))
    return least


def heappushpop(heap, item, /):
    return heapreplace(heap, item) if _heap(heap) and heap[0] < item else item


def heapify(heap, /):
    for top in range(len(_heap(heap)) // 2 - 1, -1, -1):
        _sink(heap, top, heap[top])


def nsmallest(n, iterable, key=None, *, _type=_fresh(list)):
    return sorted(iterable, key=key, _type=_type)[: max(n, 0)]


def nlargest(n, iterable, key=None, *, _type=_fresh(list)):
    return sorted(iterable, key=key, reverse=True, _type=_type)[: max(n, 0)]


def merge(*iterables: spread, key=None, reverse=False):
    sources = _listed(iter(iterable) for iterable in _gathered(iterables))

    def entry(at, item):
        rank = item if key is None else key(item)
        return _Head(rank, at, item, bool(reverse))

    heap = _listed(entry(at, found[0]) for at, source in enumerate(sources) if (found := source._next()) is not None)
    heapify(heap)
    while heap:
        yield heap[0]._item
        at = heap[0]._source
        found = sources[at]._next()
        heappop(heap) if found is None else heapreplace(heap, entry(at, found[0]))


# The next item of one of `merge`'s sources. Ties go to the earlier source.
class _Head:
    _rank: object
    _source: int
    _item: object
    _falls: bool

    def __lt__(self, other):
        if _matches(self._rank, other._rank):
            return self._source < other._source
        return bool(other._rank < self._rank if self._falls else self._rank < other._rank)
