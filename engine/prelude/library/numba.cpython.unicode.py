# These read a string's `_data` and, as in Numba, check nothing.


def deref_uint8(data, index):
    return _deref(data, index, uint8)


def deref_uint16(data, index):
    return _deref(data, index, uint16)


def deref_uint32(data, index):
    return _deref(data, index, uint32)


def _deref(data, index, unit):
    if not _same_type(_type_of(data), _ptr):
        raise TypeError(f"a string's _data is needed here, not {_name_of_type(data)}")
    return _cast(_load(_offset(data, _index(index) * _size_of(unit)), unit, "frozen"), uint32)
