"""Pickles decorated functions.

One that can be imported goes by its name. Any other goes by value, with its source and with the globals and functions
that it uses, so that a process which has never seen its cell can compile it.
"""

import hashlib
import importlib
import marshal
import os
import pickle
import sys
import weakref
from collections import deque
from dataclasses import dataclass, field, replace
from types import CellType, FunctionType, ModuleType
from typing import Any

from jitpad import _identity, _source
from jitpad.numba._handover import Decoration

# The functions that this process has pickled or loaded. Loading one again must not compile it again.
_by_token: weakref.WeakValueDictionary[bytes, Any] = weakref.WeakValueDictionary()
# A worker drops a function after each task, so the latest are kept alive.
_recent: deque[object] = deque(maxlen=128)


@dataclass
class _Reference:
    """Stands for another function of the same pickle, by position, or for a module, by name."""

    target: int | str


@dataclass
class _Function:
    code: bytes
    # The name of its file in messages, the text, and where the function starts. It is `None` if the source is lost.
    source: tuple[str, str, tuple[int, int]] | None
    attributes: dict[str, object]
    decoration: Decoration | None
    is_helper: bool
    # Tells apart the modules that the functions came from.
    namespace: int
    globals: dict[str, object] = field(default_factory=dict)
    # The contents of the cells that are not empty, by position.
    cells: dict[int, object] = field(default_factory=dict)
    defaults: list[object] = field(default_factory=list)
    keyword_defaults: dict[str, object] = field(default_factory=dict)


def reduce(dispatcher: Any) -> str | tuple[Any, ...]:
    if _is_importable(dispatcher):
        return str(dispatcher.__qualname__)
    packer = _Packer()
    packer.pack(dispatcher)
    for subject in _identity.overloaded_in_main:
        name = getattr(subject, "__name__", subject)
        if name in packer.names or any(subject is it for it in packer.used):
            # Without the overload, the other process would quietly compile something else.
            raise pickle.PicklingError(f"{dispatcher.__name__} uses an overload of {name}; define that in a module")
    # A global that has been assigned or changed since the last time makes it another function.
    token, state = vars(dispatcher).get("_pickled", (b"", None))
    if state != (current := list(map(_state_of, packer.used))):
        token = os.urandom(16)
        dispatcher._pickled = token, current
        _by_token[token] = dispatcher
    return _load, (token, packer.functions)


def _state_of(value: object) -> object:
    """Something that compares equal for as long as the value is the same."""
    if callable(value) or isinstance(value, ModuleType):
        return value
    try:
        return hashlib.sha256(pickle.dumps(value)).digest()
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
        # The caller's pickler may do better. The value then counts as changed each time.
        return object()


def _is_importable(function: Any) -> bool:
    found = sys.modules.get(function.__module__) if function.__module__ not in ("__main__", "__mp_main__") else None
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function


class _Packer:
    def __init__(self) -> None:
        self.functions: list[_Function] = []
        self.positions: dict[int, int] = {}
        # Every value that has been met.
        self.used: list[object] = []
        # The globals and attributes that the functions name.
        self.names: set[str] = set()

    def pack(self, value: Any) -> object:
        self.used.append(value)
        if isinstance(value, ModuleType):
            return _Reference(value.__name__)
        is_decorated = isinstance(getattr(value, "_decoration", None), Decoration)
        is_users = isinstance(value, FunctionType) and _source.is_users(value.__code__.co_filename)
        if not (is_decorated or is_users) or _is_importable(value):
            return value
        if id(value) not in self.positions:
            self.positions[id(value)] = len(self.functions)
            self._add(value._function if is_decorated else value, value._decoration if is_decorated else None)
        return _Reference(self.positions[id(value)])

    def _add(self, function: FunctionType, decoration: Decoration | None) -> None:
        code = _source.plain_code(function)
        source: Any = _source.find_function(code)
        packed = _Function(
            # Version 2 has no references, whose flags depend on reference counts. Dask needs the same bytes each time.
            marshal.dumps(code, 2),
            source and (source.name, source.text, (source.node.lineno, source.node.col_offset)),
            {name: getattr(function, name) for name in ("__name__", "__qualname__", "__module__", "__doc__")},
            decoration and replace(decoration, real_dispatcher=None),
            function in _identity.helpers,
            id(function.__globals__),
        )
        self.functions.append(packed)
        self.names.update(name for it in _source.nested_codes(code) for name in it.co_names)
        for name in sorted(_source.global_names(code) & function.__globals__.keys()):
            packed.globals[name] = self.pack(function.__globals__[name])
        for at, cell in enumerate(function.__closure__ or ()):
            if cell != CellType():
                packed.cells[at] = self.pack(cell.cell_contents)
        packed.defaults = [self.pack(it) for it in function.__defaults__ or ()]
        packed.keyword_defaults = {name: self.pack(it) for name, it in (function.__kwdefaults__ or {}).items()}


def _load(token: bytes, packed: list[_Function]) -> object:
    if (known := _by_token.get(token)) is not None:
        return known
    namespaces: dict[int, dict[str, object]] = {
        it.namespace: {"__name__": it.attributes["__module__"]} for it in packed
    }
    functions = [_bare_function(it, namespaces[it.namespace]) for it in packed]
    values = [
        it.decoration.apply(function) if it.decoration else function
        for it, function in zip(packed, functions, strict=True)
    ]

    def unpack(value: object) -> object:
        if not isinstance(value, _Reference):
            return value
        return values[value.target] if isinstance(value.target, int) else importlib.import_module(value.target)

    for it, function in zip(packed, functions, strict=True):
        function.__globals__.update({name: unpack(value) for name, value in it.globals.items()})
        for at, value in it.cells.items():
            (function.__closure__ or ())[at].cell_contents = unpack(value)
        function.__defaults__ = tuple(map(unpack, it.defaults)) or None
        function.__kwdefaults__ = {name: unpack(value) for name, value in it.keyword_defaults.items()} or None
    loaded = _by_token.setdefault(token, values[0])
    _recent.append(loaded)
    return loaded


def _bare_function(packed: _Function, namespace: dict[str, object]) -> FunctionType:
    code = marshal.loads(packed.code)
    function = FunctionType(code, namespace, closure=tuple(CellType() for _ in code.co_freevars))
    for name, value in packed.attributes.items():
        setattr(function, name, value)
    if packed.source:
        name, text, start = packed.source
        _source.remember(code.co_filename, text, name)
        _source.adopt(code, text, lambda it: (it.lineno, it.col_offset) == start)
    if packed.is_helper:
        _identity.helpers.add(function)
    return function
