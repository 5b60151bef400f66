# Items move as they do in CPython, since programs print their heaps, and ties come out by position.


def _rise(heap, top, at, item):
    while at > top:
        parent = _op("sub", at, 1) >> 1
        if not item < heap._items[parent]:
            break
        heap._items[at], at = heap._items[parent], parent
    heap._items[at] = item


# The gap sinks all the way, and the item rises from there, which takes fewer comparisons than stopping early.
def _sink(heap, top, item):
    at = top
    while (child := _op("add", _op("add", at, at), 1)) < heap._size:
        right = _op("step", child, 1)
        if right < heap._size and not heap._items[child] < heap._items[right]:
            child = right
        heap._items[at], at = heap._items[child], child
    _rise(heap, top, at, item)


def _heap(heap):
    if not isinstance(heap, list):
        raise TypeError(f"a heap must be a list, not {_name_of_type(heap)}")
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
    heads = _listed(source._next() for source in sources)
    while True:
        best = -1
        for at, head in enumerate(heads):
            if head is not None and (best < 0 or _precedes(head[0], heads[best][0], key, reverse)):
                best = at
        if best < 0:
            return
        yield heads[best][0]
        heads[best] = sources[best]._next()


def _precedes(a, b, key, reverse):
    if key is not None:
        return _precedes(key(a), key(b), None, reverse)
    return b < a if reverse else a < b
