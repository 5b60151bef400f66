"""Notices the user's subclasses of Numba's types, which mean something only to the real Numba."""

import sys
from collections.abc import Callable
from typing import Any, ClassVar

Definition = tuple[tuple[type, ...], dict[str, Any]]


class Extensible(type):
    # Given the defining namespace, the name, the bases and the members, it may return other bases and members.
    divert: ClassVar[Callable[[dict[str, Any], str, Definition], Definition | None] | None] = None

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any], **options: Any) -> Any:
        if diverted := Extensible.divert and Extensible.divert(sys._getframe(1).f_globals, name, (bases, members)):
            return type(name, *diverted, **options)
        return super().__new__(cls, name, bases, members, **options)
