def copy(x):
    return x.copy() if _has_member(x, "copy") else x


def deepcopy(x):
    return _deep_copy(x, _new_dict(dict[int, _ref]))


# `copies` has the copy of each container by its address, so that what is shared stays shared.
def _deep_copy(x, copies):
    if isinstance(x, tuple):
        return _map(lambda item: _deep_copy(item, copies), x)
    if isinstance(x, vartuple):
        return vartuple(_deep_copy(x._list, copies))
    if not isinstance(x, (list, dict, set)):
        if _has_member(x, "append"):
            raise UnsupportedError(f"deepcopy of a {_name_of_type(x)} is not supported")
        return copy(x)
    address = _cast(_reinterpret(x, _ref), int)
    if address in copies:
        return _reinterpret(copies[address], type(x))
    new = x.copy()
    copies[address] = _reinterpret(new, _ref)
    if not isinstance(x, set):
        for key in range(len(x)) if isinstance(x, list) else x:
            new[key] = _deep_copy(x[key], copies)
    return new
