"""Calls with arrays whose elements are not aligned, such as Dask's, which lie anywhere in a message's bytes.

Compiled code gets aligned copies, and its changes are copied back.
"""

import itertools
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from jitpad._errors import UnsupportedError

# Each array that is not aligned, with its copy, by `id`.
_Copies = dict[int, tuple[Any, Any]]


def needs_copies(args: tuple[object, ...], kwargs: dict[str, object]) -> bool:
    return not all(it.flags.aligned for it in _arrays_in((*args, *kwargs.values())))


def call_with_copies(function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]) -> object:
    arrays = {id(it): it for it in _arrays_in((*args, *kwargs.values()))}
    copies = {key: (it, it.copy("K")) for key, it in arrays.items() if not it.flags.aligned}
    _protect_shared(copies, list(arrays.values()))
    result = _call(function, args, kwargs, copies)
    watched = [weakref.ref(copy) for original, copy in copies.values() if original.flags.writeable]
    copies.clear()
    if any(it() is not None for it in watched):
        raise UnsupportedError("compiled code cannot keep an array whose elements are not aligned; pass a copy")
    return result


def _protect_shared(copies: _Copies, arrays: list[Any]) -> None:
    """A store to a copy would not show in an array that overlaps its original, so such a copy is read-only."""
    may_share_memory = sys.modules["numpy"].may_share_memory
    for (original, copy), other in itertools.product(copies.values(), arrays):
        if other is not original and may_share_memory(original, other):
            if id(other) not in copies and other.flags.writeable:
                raise UnsupportedError("an array whose elements are not aligned cannot overlap one whose elements are")
            copy.flags.writeable = False
        copy.flags.writeable &= original.flags.writeable


def _call(function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object], copies: _Copies) -> Any:
    def copied(array: Any) -> object:
        return copies[id(array)][1] if id(array) in copies else array

    before = {key: copy.tobytes() for key, (_, copy) in copies.items() if copy.flags.writeable}
    try:
        result = function(*_replaced(args, copied), **{name: _replaced(it, copied) for name, it in kwargs.items()})
    finally:
        for original, copy in copies.values():
            # An unchanged array is not written, since another thread may be storing to it.
            if copy.flags.writeable and copy.tobytes() != before[id(original)]:
                original[...] = copy
    return _replaced(result, lambda array: _in_original(array, copies))


def _in_original(array: Any, copies: _Copies) -> object:
    """For a view of a copy, the same view of the original."""
    np = sys.modules["numpy"]
    for original, copy in copies.values():
        if array is copy:
            return original
        if original.strides == copy.strides and np.may_share_memory(array, copy):
            memory = original.ravel("K").view(np.uint8)
            return np.ndarray(array.shape, array.dtype, memory, array.ctypes.data - copy.ctypes.data, array.strides)
    return array


def _is_array(value: object) -> bool:
    return "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].ndarray)


def _arrays_in(value: Any) -> Iterator[Any]:
    if _is_array(value):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _arrays_in(item)


def _replaced(value: Any, replace: Callable[[Any], object]) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (_replaced(it, replace) for it in value))
    return replace(value) if _is_array(value) else value
