# Atomic operations. Each returns the element's old value.


def _address(array, index):
    if not _on_device():
        raise TypeError("atomic operations can only be used inside a kernel")
    if not isinstance(array, ndarray) or not _is_real(_zeroed(_dtype(array))) or array.itemsize < 4:
        raise TypeError(f"atomic operations need an array of 32- or 64-bit numbers, not {_name_of_type(array)}")
    element = array[(*_as_shape(index), ...)]
    if element.ndim != 0:
        raise TypeError("an atomic operation needs an index for each of the array's dimensions")
    return _field(element, 1)


def _update(how: Literal, array, index, *operands):
    if _is_float(_zeroed(_dtype(array))) and how != "add":
        raise TypeError(f"atomic {how} needs an array of integers")
    return _atomic(how, _address(array, index), *_map(lambda x: _as_element(x, _dtype(array)), operands))


# Implements an operation that the hardware lacks as a compare-and-swap loop.
def _retry(array, index, combine):
    element, address = _dtype(array), _address(array, index)
    word = uint32 if array.itemsize == 4 else uint64
    seen = _atomic("add", address, _cast(0, word))
    while True:
        old = _cast(_bitcast(seen, element), element)
        found = _atomic("cas", address, seen, _bitcast(_cast(combine(old), element), word))
        if found == seen:
            return old
        seen = found


def _replace_if(how: Literal, array, index, value, wins):
    if not _is_float(_zeroed(_dtype(array))):
        return _update(how, array, index, value)
    value = _as_element(value, _dtype(array))
    return _retry(array, index, lambda old: value if wins(value, old) else old)


def add(ary, idx, val):
    return _update("add", ary, idx, val)


def sub(ary, idx, val):
    return _update("add", ary, idx, _op("neg", _as_element(val, _dtype(ary))))


def and_(ary, idx, val):
    return _update("and", ary, idx, val)


def or_(ary, idx, val):
    return _update("or", ary, idx, val)


def xor(ary, idx, val):
    return _update("xor", ary, idx, val)


def exch(ary, idx, val):
    return _replace_if("exchange", ary, idx, val, lambda new, old: True)


def max(ary, idx, val):
    return _replace_if("max", ary, idx, val, lambda new, old: new > old)


def min(ary, idx, val):
    return _replace_if("min", ary, idx, val, lambda new, old: new < old)


def nanmax(ary, idx, val):
    return _replace_if("max", ary, idx, val, lambda new, old: new > old or old != old)


def nanmin(ary, idx, val):
    return _replace_if("min", ary, idx, val, lambda new, old: new < old or old != old)


def inc(ary, idx, val):
    return _retry(ary, idx, lambda old: 0 if old >= val else _cast(old, int) + 1)


def dec(ary, idx, val):
    return _retry(ary, idx, lambda old: _cast(val, int) if old == 0 or old > val else _cast(old, int) - 1)


def cas(ary, idx, old, val):
    return _update("cas", ary, idx, old, val)


def compare_and_swap(ary, old, val):
    return cas(ary, 0, old, val)
