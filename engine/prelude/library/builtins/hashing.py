# Numbers and tuples of them hash as in CPython, since the order of a set depends on it.

_MODULUS = 2**61 - 1

# Hash tables store each key's hash plus one, called its mark. Zero marks an unused entry, and this value a removed key.
_REMOVED = -(2**63)


def hash(value, /):
    if _is_speculative() and not _hashes_as_python(_type_of(value)):
        raise UnsupportedError(f"the hash of a {_name_of_type(value)} has to be Python's")
    return _hash(value)


def _hash(value):
    if _is_integer(value) or isinstance(value, bool_):
        if _op("lt", _cast(value, uint64), _cast(_MODULUS, uint64)):
            return _cast(value, int)
        return _hash_wide(_magnitude(value), value < 0)
    if _is_float(value) or _is_half(value):
        _refuse_nan(value)
        return _rt.hash_float(float(value))
    if _has_parts(value):
        return _valid_hash(_op("add", _hash(value.real), _op("mul", 1000003, _hash(value.imag))))
    if isinstance(value, str):
        return _valid_hash(_rt.str_hash(value))
    if _is_instance(value) and _class_member(type(value), "__hash__", True) is None:
        raise TypeError(f"unhashable type: '{type(value).__name__}'")
    if _is_instance(value):
        return _valid_hash(_index(value.__hash__()))
    if _has_member(value, "__hash__"):
        return _valid_hash(value.__hash__())
    if value is None:
        return 0 if _on_device() else _rt.hash_none()
    if isinstance(value, (function, type)):
        return 0
    if _has_member(value, "__setitem__") or isinstance(value, set):
        raise TypeError(f"unhashable type: '{type(value).__name__}'")
    raise UnsupportedError(f"hashing a {_name_of_type(value)} is not supported")


# Refuses nan. Python's containers compare by identity first, and native floats have no identity.
def _refuse_nan(value):
    if not _is_numba():
        _guard(value == value, UnsupportedError, "a container has to tell one NaN from another")


# Compares two items as Python's containers do: by identity, and then by equality.
def _matches(a, b):
    if (isinstance(a, (list, dict, _Set, ndarray)) or _is_instance(a)) and a is b:
        return True
    if (_is_float(a) or _is_complex(a)) and (_is_float(b) or _is_complex(b)) and a != a:
        _refuse_nan(b)
    return bool(a == b)


# Compares a key with one in a dict or a set. The user's `__eq__` could change the table that is being searched.
def _is_same_key(table, stored, key):
    if not _holds_instance(_type_of((stored, key))):
        return stored == key
    size, keys = table._size, table._keys
    is_same = _matches(stored, key)
    is_unchanged = table._size == size and _op("eq", _data(table._keys), _data(keys))
    _guard(is_unchanged, UnsupportedError, "changing a dict or a set while its keys are compared is not supported")
    return is_same


def _hash_wide(magnitude, is_negative):
    remainder = _cast(_op("rem", magnitude, _cast(_MODULUS, uint64)), int)
    return _valid_hash(-remainder) if is_negative else remainder


def _valid_hash(number):
    return -2 if number == -1 else number


def _mark(key):
    mark = _op("add", _hash(key), 1)
    return 1 if mark == _REMOVED else mark


# One round of xxHash.
def _mix_hash(state, item):
    state = _op("add", state, _op("mul", _hash(item), _cast(14029467366897019727, int)))
    rotated = _op("or", _op("shl", state, 31), _op("and", _op("shr", state, 33), 2**31 - 1))
    return _op("mul", rotated, _cast(11400714785074694791, int))


def _hash_items(items):
    state = 2870177450012600261
    if isinstance(items, tuple):
        state = _fold(_mix_hash, items, state)
    else:
        for item in items:
            state = _mix_hash(state, item)
    return _op("add", state, len(items) ^ 2870177450012600261 ^ 3527539)


def _missing_key(key):
    raise KeyError(key)
