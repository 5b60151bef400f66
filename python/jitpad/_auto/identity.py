"""Detects source that may compare numbers or tuples with `is`.

One that native code moves comes back as a new object, so such a comparison could change its answer. Every other kind of
value keeps its identity.
"""

import ast
import builtins
import functools
import re
import sys
from collections.abc import Iterator
from numbers import Number
from types import ModuleType
from typing import NamedTuple

from jitpad import _source

_SUSPECT = re.compile(r"\bis\s+(?!(not\s+)?(None|True|False)\b)")
_VALUES_ATTRIBUTES = frozenset(name for kind in (int, float, complex, tuple) for name in dir(kind))
_DISPLAYS = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp, ast.JoinedStr, ast.Lambda)
_MAKERS = frozenset({"dict", "list", "object", "set", "str", "type"})


class Comparison(NamedTuple):
    """An `is` for which the source does not show that one operand is neither a number nor a tuple."""

    line: int
    is_in_function: bool
    # The operands that can only be globals, whose values may show it.
    globals: list[str]


class Watch:
    """Looks for such comparisons in all of the user's code that may still run."""

    def __init__(self) -> None:
        self._file: str | None = None
        self._scope: dict[str, object] = {}
        # Why nothing may run natively, as of the last statement or compilation.
        self._reason: str | None = None
        self._is_current = False

    def begin_statement(self, file: str, scope: dict[str, object]) -> None:
        self._file, self._scope, self._is_current = file, scope, False

    def obstacle(self, *, refresh: bool = False) -> str | None:
        if refresh or not self._is_current:
            self._reason, self._is_current = next(self._reasons(), None), True
        return self._reason

    def _reasons(self) -> Iterator[str]:
        modules = (vars(it) for it in list(sys.modules.values()) if type(it) is ModuleType)
        scopes = {file: it for it in modules if type(file := it.get("__file__")) is str and _source.is_users(file)}
        for file, text in _source.texts(scopes):
            scope = scopes.get(file, self._scope)
            for line, is_in_function, names in _comparisons(text):
                is_settled = any(not isinstance(scope.get(name, 0), Number | tuple) for name in names)
                if (is_in_function or self._file in (file, None)) and not is_settled:
                    place = f"{_source.name_of(file)}:{line}"
                    yield f"{place} may compare numbers or tuples with `is`, which native code would copy"


watch = Watch()


@functools.cache
def _comparisons(text: str) -> list[Comparison]:
    nodes = list(ast.walk(ast.Module(list(_source.parse(text)), []))) if _SUSPECT.search(text) else []
    pairs = [
        (left, right)
        for it in nodes
        if isinstance(it, ast.Compare)
        for left, op, right in zip([it.left, *it.comparators], it.ops, it.comparators, strict=False)
        if isinstance(op, ast.Is | ast.IsNot)
    ]
    objects = _object_names(nodes) if pairs else set()
    pairs = [pair for pair in pairs if not any(_is_object(side, objects) for side in pair)]
    functions = [it for it in nodes if isinstance(it, _source.Definition | ast.GeneratorExp)] if pairs else []
    inside = {node for function in functions for node in ast.walk(function)}
    local = {it.arg for it in inside if isinstance(it, ast.arg)}
    local |= {it.id for it in inside if isinstance(it, ast.Name) and not isinstance(it.ctx, ast.Load)}
    return [
        Comparison(
            pair[0].lineno, pair[0] in inside, [it.id for it in pair if isinstance(it, ast.Name) and it.id not in local]
        )
        for pair in pairs
    ]


def _object_names(nodes: list[ast.AST]) -> set[str | None]:
    """The variables and attributes that are defined or used as no number or tuple can be."""
    names: set[str | None] = {"self", "cls", "__class__", *vars(builtins)}
    for node in nodes:
        match node:
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                names.add(name)
            case ast.Attribute(value=value, attr=attr) if attr not in _VALUES_ATTRIBUTES:
                names.add(_name(value))
            case ast.Subscript(value=value, ctx=ast.Store()) | ast.Call(func=value):
                names.add(_name(value))
    # Assignments pass that on, usually in one or two steps.
    assignments = [it for it in nodes if isinstance(it, ast.Assign)] * 2
    for assignment in assignments:
        names.update(map(_name, assignment.targets) if _is_object(assignment.value, names) else ())
    return names - {None}


def _is_object(node: ast.expr, names: set[str | None]) -> bool:
    match node:
        case ast.Constant(value=value):
            return value is None or value is ... or isinstance(value, bool | str)
        case ast.Call(func=callee):
            return _name(callee) in _MAKERS or (_name(callee) or "").istitle()
        case ast.Attribute(value=ast.Name(id=owner)) if owner.istitle() and node.attr.isupper():
            # The usual spelling of an enum's member.
            return True
    return isinstance(node, _DISPLAYS) or (_name(node) is not None and _name(node) in names)


def _name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
