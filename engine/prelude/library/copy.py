import collections


def copy(x):
    if isinstance(x, ndarray):
        return x.copy("K")
    if isinstance(x, (list, dict, set, collections.deque)):
        return x.copy()
    is_immutable = (
        x is None or _is_number(x) or isinstance(x, (str, _AnyTuple, frozenset, range, slice, function, type, dtype))
    )
    if not is_immutable:
        raise UnsupportedError(f"copying a {_name_of_type(x)} is not supported")
    return x


@_attr.copies_sets
def deepcopy(x):
    return _deep_copy(x, _new_dict(dict[int, _ref]), _new_dict(dict[str, _ref]))


# Preserves aliasing: `copies` maps each container's address to its copy, and `arrays` does the same for arrays.
def _deep_copy(x, copies, arrays):
    if isinstance(x, tuple):
        return _map(lambda item: _deep_copy(item, copies, arrays), x)
    if isinstance(x, vartuple):
        return vartuple(_deep_copy(x._list, copies, arrays))
    if isinstance(x, ndarray):
        return _copy_once(x, arrays)
    if not isinstance(x, (list, dict, set, collections.deque)):
        return copy(x)
    address = _cast(_reinterpret(x, _ref), int)
    if address in copies:
        return _reinterpret(copies[address], type(x))
    new = x.copy()
    copies[address] = _reinterpret(new, _ref)
    if not isinstance(x, set):
        for key in x if isinstance(x, dict) else range(len(x)):
            new[key] = _deep_copy(x[key], copies, arrays)
    return new


def _copy_once(array, arrays):
    key = f"{array.dtype} {_cast(_field(array, 1), int)} {array.shape} {array.strides}"
    # An array is not a single reference, so box each copy in a one-item list. The list's type depends only on the key.
    holder = list[_type_of(array._view(array.shape, array.strides, "P"))]
    if key in arrays:
        array._require_identity()
    else:
        kept, new = _new_list(holder, 1), array.copy("K")
        kept.append(_with_access(new._view(new.shape, new.strides, "P"), _is_read_only(array)))
        arrays[key] = _reinterpret(kept, _ref)
    found = _with_access(_reinterpret(arrays[key], holder)[0], False)
    return _reinterpret(found, _type_of(array.copy("K")))
