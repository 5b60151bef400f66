# Sorting computes the keys' order first and then rearranges the items, so a comparison that raises changes nothing.


def sorted(items, /, *, key=None, reverse: Literal = False, _type=_fresh(list)):
    result = list(items, _type=_type)
    result.sort(key=key, reverse=reverse)
    return result


class list:
    def sort(self, *, key=None, reverse: Literal = False):
        size = self._size
        if size == 0:
            return
        keys = self if key is None else _keys_of(self, key)
        if key is not None:
            _guard(self._size == size and keys._size == size, ValueError, "list modified during sort")
        # Reversing before and after keeps the sort stable.
        if reverse or _holds_instance(keys.T):
            keys = keys.copy()
        if reverse:
            keys.reverse()
        order = _sorted_order(keys._items, size, keys.T)
        if _holds_instance(keys.T):
            _guard(self._size == size, ValueError, "list modified during sort")
        if reverse:
            self.reverse()
        _rt.buffer_permute(self._items, order)
        if reverse:
            self.reverse()


def _keys_of(items, key):
    first = key(items[0])
    keys = _new_list(list[_type_of(first)], items._size)
    keys.append(first)
    while keys._size < items._size:
        keys.append(key(items[keys._size]))
    return keys


def _sorted_order(keys, count, key_type):
    order = _buffer(int, count)
    if _same_type(key_type, int):
        _rt.order_ints(order, keys)
    elif _same_type(key_type, float):
        _rt.order_floats(order, keys)
    elif _same_type(key_type, str):
        _rt.order_strings(order, keys)
    else:
        _merge_sort(keys, order, _buffer(int, count), 0, count)
        if count >= 64:
            _require_total_order(keys, order)
    return order


# Refuses partially ordered keys. Long lists are not compared in the same order as in CPython, so the result could
# differ.
def _require_total_order(keys, order):
    for at in range(1, _length(order)):
        before, after = keys[order[at - 1]], keys[order[at]]
        is_ordered = bool(before < after) or _matches(before, after)
        _guard(is_ordered, UnsupportedError, "sorting 64 or more keys that are only partly ordered is not supported")


# Fills `order[start:stop]` with the positions from `start` to `stop`, sorted by their keys.
def _merge_sort(keys, order, spare, start, stop):
    if stop - start < 64:
        return _insertion_sort(keys, order, start, stop)
    middle = (start + stop) >> 1
    _merge_sort(keys, order, spare, start, middle)
    _merge_sort(keys, order, spare, middle, stop)
    _step("poll")
    left = start
    while left < middle:
        spare[left] = order[left]
        left = _op("step", left, 1)
    left, right, at = start, middle, start
    while left < middle:
        if right < stop and keys[order[right]] < keys[spare[left]]:
            order[at], right = order[right], _op("step", right, 1)
        else:
            order[at], left = spare[left], _op("step", left, 1)
        at = _op("step", at, 1)


# Makes the same comparisons as CPython does for a short list, so that partially ordered keys give the same result.
def _insertion_sort(keys, order, start, stop):
    falls = stop - start > 1 and bool(keys[start + 1] < keys[start])
    run = min(start + 2, stop)
    while run < stop and bool(keys[run] < keys[run - 1]) == falls:
        run = _op("step", run, 1)
    at = start
    while at < run:
        order[at] = run - 1 - (at - start) if falls else at
        at = _op("step", at, 1)
    while at < stop:
        low, high = start, at
        while low < high:
            middle = _op("shr", _op("add", low, high), 1)
            if keys[at] < keys[order[middle]]:
                high = middle
            else:
                low = _op("step", middle, 1)
        order[at] = at
        _rt.buffer_rotate(order, low, at, at + 1)
        at = _op("step", at, 1)
