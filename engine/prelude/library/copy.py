import array
import collections
import enum

import _big


def copy(x):
    if _is_instance(x):
        return x.__copy__() if _has_member(x, "__copy__") else _duplicate(x)
    if isinstance(x, ndarray):
        return x.copy("K")
    if isinstance(x, (list, dict, set, collections.deque, bytearray)):
        return x.copy()
    if isinstance(x, array.array):
        return x.__copy__()
    is_immutable = (
        x is None
        or _is_number(x)
        or isinstance(x, (_big.bigint, str, bytes, _AnyTuple, frozenset, range, slice, function, type, dtype))
    )
    if not is_immutable:
        raise UnsupportedError(f"copying a {_name_of_type(x)} is not supported")
    return x


def _duplicate(instance):
    if isinstance(instance, enum.Enum):
        return instance
    is_custom = _has_member(instance, "__reduce__") or _has_member(instance, "__reduce_ex__")
    if is_custom or _has_member(instance, "__getstate__") or _has_member(instance, "__setstate__"):
        raise UnsupportedError("copying an instance whose class says how to pickle it is not supported")
    if isinstance(instance, BaseException):
        raise UnsupportedError("copying an exception is not supported")
    # Listing the attributes tells the host that all of them are needed.
    _attribute_names(instance)
    new = _reinterpret(_rt.duplicate(instance), type(instance))
    if _own_attribute(new, "<identity>", None) is not None:
        _assign_directly(new, "<identity>", 0)
    return new


def deepcopy(x):
    return _deep_copy(x, _new_dict(dict[int, _ref]), _new_dict(dict[str, _ref]))


# Preserves aliasing: `copies` maps each container's address to its copy, and `arrays` does the same for arrays.
def _deep_copy(x, copies, arrays):
    if isinstance(x, tuple):
        return _map(lambda item: _deep_copy(item, copies, arrays), x)
    if isinstance(x, vartuple):
        return vartuple(_deep_copy(x._list, copies, arrays))
    if isinstance(x, bytearray):
        return _make(bytearray, _deep_copy(x._items, copies, arrays))
    if isinstance(x, array.array):
        return x._like(_deep_copy(x._items, copies, arrays))
    if isinstance(x, ndarray):
        return _copy_once(x, arrays)
    if not isinstance(x, (list, dict, _Set, collections.deque)) and not _is_instance(x):
        return copy(x)
    if isinstance(x, (dict, _Set)) and _holds_instance(_item_type(x)) or _has_member(x, "__deepcopy__"):
        raise UnsupportedError("a deep copy of instances that are keys, or that have __deepcopy__, is not supported")
    address = _cast(_reinterpret(x, _ref), int)
    if address in copies:
        return _reinterpret(copies[address], type(x))
    new = _duplicate(x) if _is_instance(x) else _new_set(type(x)) if isinstance(x, _Set) else x.copy()
    copies[address] = _reinterpret(new, _ref)
    if _is_instance(x):
        _copy_attributes(new, () if isinstance(x, enum.Enum) else _attribute_names(x), copies, arrays)
    elif isinstance(x, _Set):
        # Python adds the keys one by one, which may give them another order than in a copy.
        for key in x:
            new._insert(key)
    else:
        for key in x if isinstance(x, dict) else range(len(x)):
            new[key] = _deep_copy(x[key], copies, arrays)
    return new


def _copy_attributes(instance, names: Literal, copies, arrays):
    if len(names) > 0:
        value = _own_attribute(instance, names[0], _ABSENT)
        if value is not _ABSENT:
            _assign_directly(instance, names[0], _deep_copy(value, copies, arrays))
        _copy_attributes(instance, names[1:], copies, arrays)


def _copy_once(source, arrays):
    key = f"{source.dtype} {_cast(_field(source, 1), int)} {source.shape} {source.strides}"
    # An array is not a single reference, so box each copy in a one-item list. The list's type depends only on the key.
    holder = list[_type_of(source._view(source.shape, source.strides, "P"))]
    if key in arrays:
        source._require_identity()
    else:
        kept, new = _new_list(holder, 1), source.copy("K")
        kept.append(_with_access(new._view(new.shape, new.strides, "P"), _is_read_only(source)))
        arrays[key] = _reinterpret(kept, _ref)
    found = _with_access(_reinterpret(arrays[key], holder)[0], False)
    return _reinterpret(found, _type_of(source.copy("K")))
