"""Reads the position of a running `for` loop's iterator, so that native code can continue from there."""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from types import FrameType
from typing import Any

from jitpad import _native, _proxy

_RANGE_ITERATOR = type(iter(range(0)))
_SEQUENCE_ITERATORS = ("list_iterator", "tuple_iterator", "str_iterator", "str_ascii_iterator", "iterator")


@dataclass
class Position:
    # Returns the source of an expression for the next `count` items.
    spell: Callable[[_proxy.Operands, int], str]
    advance: Callable[[int], object]
    # The number of items left, unless the loop resizes its sequence.
    remaining: int


def position_of(frame: FrameType, top: int) -> Position | str:
    """The position of the loop at whose header the frame is stopped, or a string that says why it is unavailable.

    `top` is the frame slot at the top of the stack.
    """
    iterator = _native.frame_slot(frame, top)
    if sys.version_info >= (3, 15):
        index, iterator = iterator, _native.frame_slot(frame, top - 1)
        if index is not None and _is_sequence(iterator):
            return _in_sequence(iterator, index, lambda count: _native.advance_frame_index(frame, top, count))
        if index is not None:
            return _refusal(iterator)
    return _in_iterator(iterator, set())


def _refusal(iterator: object) -> str:
    return f"a loop over a {type(iterator).__name__} cannot be taken over once it has begun"


def _is_sequence(items: object) -> bool:
    return type(items) in (list, tuple, str, getattr(sys.modules.get("numpy"), "ndarray", None))


def _helper(operands: _proxy.Operands, name: str) -> str:
    return f"{operands.name(_proxy.library('_hosted'))}.{name}"


def _in_sequence(items: Any, index: int, advance: Callable[[int], object]) -> Position:
    def spell(operands: _proxy.Operands, count: int) -> str:
        return f"{_helper(operands, 'part')}({operands.arguments((items, index, count), {})})"

    return Position(spell, advance, len(items) - index)


def _in_iterator(iterator: Any, seen: set[int]) -> Position | str:
    kind = type(iterator)
    is_simple = kind is _RANGE_ITERATOR or (kind.__module__ == "builtins" and kind.__name__ in _SEQUENCE_ITERATORS)
    if id(iterator) in seen or not (is_simple or kind in (enumerate, zip)):
        return _refusal(iterator)
    seen.add(id(iterator))
    # Read the iterator's state the way `pickle` does.
    _, parts, *state = iterator.__reduce__()
    if is_simple:
        index = state[0] or 0 if state else 0
        if kind is _RANGE_ITERATOR:
            rest = parts[0][index:]
            return Position(
                lambda operands, count: operands.name(rest[:count]),
                lambda count: iterator.__setstate__(index + count),
                len(rest),
            )
        if not _is_sequence(parts[0]):
            return _refusal(parts[0])
        return _in_sequence(parts[0], index, lambda count: iterator.__setstate__(index + count))
    inner = []
    for part in parts if kind is zip else parts[:1]:
        if isinstance(position := _in_iterator(part, seen), str):
            return position
        inner.append(position)
    if not inner:
        return _refusal(iterator)

    def spell(operands: _proxy.Operands, count: int) -> str:
        items = ", ".join(it.spell(operands, count) for it in inner)
        if kind is zip:
            return f"{_helper(operands, 'zipped')}({items})"
        return f"{_helper(operands, 'enumerated')}({items}, {operands.name(parts[1])})"

    def advance(count: int) -> object:
        # The counter of an `enumerate` cannot be set, so consume its items instead.
        return [it.advance(count) for it in inner] if kind is zip else deque(islice(iterator, count), maxlen=0)

    return Position(spell, advance, min(it.remaining for it in inner))
