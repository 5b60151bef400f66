"""Guesses that a function will be hot before it has run, so that even its first call can be native as a whole.

A loop can be taken over later, but a comprehension cannot, and each takeover copies the containers. The sign is a
function with loops that has, or is given, a number such as ten million.
"""

from collections.abc import Iterable
from types import CodeType

from jitpad._auto.bytecode import has_backward_jump
from jitpad._source import nested_codes

# A larger number is more likely a modulus or a mask than a count.
_COUNTS = range(1_000_000, 500_000_001)


def has_large_count(values: Iterable[object]) -> bool:
    return any(type(it) is int and it in _COUNTS for it in values)


def mentions_large_count(code: CodeType) -> bool:
    return any(has_large_count(it.co_consts) for it in nested_codes(code))


def has_loops(code: CodeType) -> bool:
    return any(map(has_backward_jump, nested_codes(code)))
