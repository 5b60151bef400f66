"""Predicts, before code runs, whether it will be hot and how long copying its values to native code will take.

A function that is predicted to be hot can run natively from its first call. That matters for comprehensions, which
unlike loops cannot switch to native code midway. The heuristic looks for a function with loops that contains or
receives a large integer, such as ten million.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from types import CodeType
from typing import Any

from jitpad._auto.bytecode import has_backward_jump
from jitpad._source import nested_codes

# A larger number is more likely a modulus or a mask than a count.
_COUNTS = range(1_000_000, 500_000_001)

_CONTAINERS = (list, tuple, dict, set, frozenset, deque, defaultdict, Counter)
_SHORT = 8
_NUMBER_SECONDS = 5e-9
_OBJECT_SECONDS = 1e-7
_CONTAINER_SECONDS = 2e-6


def has_large_count(values: Iterable[object]) -> bool:
    return any(type(it) is int and it in _COUNTS for it in values)


def mentions_large_count(code: CodeType) -> bool:
    return any(has_large_count(it.co_consts) for it in nested_codes(code))


def has_loops(code: CodeType) -> bool:
    return any(map(has_backward_jump, nested_codes(code)))


def copying_seconds(value: Any, depth: int = 5) -> float:
    """Estimates the time to copy a value to native code and back, assuming that all items resemble the first."""
    kind = type(value)
    if kind is str:
        return _OBJECT_SECONDS + len(value) * _NUMBER_SECONDS / 4
    if kind not in _CONTAINERS or not depth:
        return _NUMBER_SECONDS if kind in (int, float, bool) else _OBJECT_SECONDS
    first = next(iter(value.items() if isinstance(value, dict) else value), 0)
    if kind is tuple and len(value) <= _SHORT:
        return _OBJECT_SECONDS + sum(copying_seconds(it, depth - 1) for it in value)
    return _CONTAINER_SECONDS + len(value) * copying_seconds(first, depth - 1)
