"""Lists and describes the user's variables for the commands, and completes names for Tab."""

import builtins
import inspect
import re
import reprlib
import rlcompleter
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from jitpad import _source

Scope = dict[str, Any]


def lookup(path: str, scope: Scope) -> Any:
    """The value of a dotted name such as `np.linalg.solve`. Raises `LookupError` if there is none."""
    first, *attributes = path.split(".")
    value = scope[first] if first in scope else vars(builtins)[first]
    for attribute in attributes:
        if (value := getattr(value, attribute, lookup)) is lookup:
            raise LookupError(path)
    return value


def _type_name(value: Any) -> str:
    if type(value) is getattr(sys.modules.get("numpy"), "ndarray", None):
        return f"{value.dtype}[{', '.join(map(str, value.shape))}]"
    return type(value).__name__


def _summary(value: object) -> str:
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = 60
    return " ".join(brief.repr(value).split())


def listing(scope: Scope, hidden: Scope) -> list[tuple[str, str, str]]:
    shown = (name for name, it in scope.items() if not name.startswith("_") and hidden.get(name, scope) is not it)
    names = [name for name in shown if not isinstance(scope[name], ModuleType)]
    return [(name, _type_name(scope[name]), _summary(scope[name])) for name in sorted(names)]


def describe(path: str, scope: Scope, with_source: bool) -> list[str | None] | None:
    """A name's signature, docstring, location, type, value and source, with `None` for any that does not apply."""

    def fact(find: Callable[[], str]) -> str | None:
        try:
            return find()
        except (AttributeError, OSError, TypeError, ValueError):
            return None

    def place() -> str:
        code = inspect.unwrap(value).__code__
        return f"{_source.name_of(code.co_filename)}:{code.co_firstlineno}"

    try:
        value = lookup(path, scope)
    except LookupError:
        return None
    if not callable(value) and not isinstance(value, ModuleType):
        return [None, None, None, _type_name(value), _summary(value), None]
    signature = fact(lambda: f"{path}{inspect.signature(value)}")
    source = fact(lambda: inspect.getsource(value).rstrip()) if with_source else None
    return [signature, inspect.getdoc(value), fact(place), None, None, source]


def complete(before: str, scope: Scope) -> tuple[str, list[str]]:
    """The word at the end of the text, and its completions."""
    path = re.split(r"[^\w.]", before)[-1]
    completer = rlcompleter.Completer(scope)
    matches = completer.attr_matches(path) if "." in path else completer.global_matches(path) if path else []
    return path.rpartition(".")[2], sorted({match.rpartition(".")[2].rstrip("(): ") for match in matches})
