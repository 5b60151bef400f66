"""Hands a whole module or notebook to the real Numba, once it uses Numba's low-level extension API.

That API builds on Numba's own types and compiler, so it cannot be mixed with jitpad's.
"""

import contextlib
import dis
import functools
import importlib
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from jitpad import _imports, _source
from jitpad.numba import _config, _dispatchers, _handover, _internals, _jitclass, _subclasses, types

Namespace = dict[str, Any]

# Not `numba.cuda`, since jitpad can run kernels where Numba finds no GPU.
_PACKAGES = ("numba.core.", "numba.experimental.", "numba.extending.", "numba.np.")
# A path in those is low-level if it has one of these parts.
_LOW_LEVEL = frozenset(_internals.EXTENDING) | frozenset(
    """arrayobj boxing cgutils compiler compiler_machinery datamodel imputils inline_closurecall intrinsic ir ir_utils
    lowering rewrites templates typed_passes untyped_passes""".split()
)
# These define types, whose values and signatures may reach any module of the user's.
_DEFINES_TYPES = frozenset(["register_model", "typeof_impl"])
# Types are also rebound within containers, such as the spec of a `jitclass`. A larger or deeper one is taken for data.
_MAX_ITEMS, _MAX_DEPTH = 256, 3

# Why all of the user's code has been handed over, if it has.
_reason_for_all: str | None = None


def notice_import(namespace: Namespace, code: CodeType, module: str, names: Iterable[str]) -> bool:
    """Returns whether an import that `code` makes is to give the real Numba."""
    # Looking ahead spares a script or a cell from starting with jitpad's objects.
    return notice_use(namespace, [*_paths_of(module, names), *_imported_by(code)])


def notice_use(namespace: Namespace, paths: Iterable[str]) -> bool:
    """Hands a namespace over if any of these paths is low-level. Returns whether the real Numba has it."""
    used = [it for it in paths if _is_low_level(it)]
    if defining := [it for it in used if not _DEFINES_TYPES.isdisjoint(it.split("."))]:
        _hand_over(namespace, f"uses {defining[0]}", is_for_all=True)
    elif used or _reason_for_all:
        _hand_over(namespace, _reason_for_all or f"uses {used[0]}", is_for_all=False)
    return _handover.has_namespace(namespace)


def _is_low_level(path: str) -> bool:
    is_mentioned = path.startswith(_PACKAGES) and not _LOW_LEVEL.isdisjoint(path.split("."))
    return is_mentioned or path in ("numba.extending.*", "numba.core.extending.*")


def _paths_of(module: str, names: Iterable[str]) -> list[str]:
    return [f"{module}.{name}" for name in names] or [module]


@functools.lru_cache(1)
def _imported_by(code: CodeType) -> list[str]:
    paths: list[str] = []
    names = None
    for it in dis.get_instructions(code):
        if it.opname == "LOAD_CONST":
            names = it.argval
        elif it.opname == "IMPORT_NAME" and it.argval.partition(".")[0] == "numba":
            paths += _paths_of(it.argval, names or ())
    return paths


def _divert_subclass(
    namespace: Namespace, name: str, definition: _subclasses.Definition
) -> _subclasses.Definition | None:
    if any(issubclass(base, types.StructRef) for base in definition[0]):
        return None
    _hand_over(namespace, f"defines the Numba type {name}", is_for_all=True)
    if not _handover.has_namespace(namespace):
        return None
    bases, members = definition
    rebinder = _Rebinder()
    return tuple(map(rebinder.real, bases)), {name: rebinder.real(it) for name, it in members.items()}


def _divert_setting(namespace: Namespace, name: str) -> bool:
    _hand_over(namespace, f"sets numba.config.{name}", is_for_all=True)
    return _handover.has_namespace(namespace)


_subclasses.Extensible.divert = _divert_subclass
_config.Config.hand_over = _divert_setting


def _hand_over(namespace: Namespace, reason: str, is_for_all: bool) -> None:
    global _reason_for_all
    is_new = not _reason_for_all if is_for_all else not _handover.has_namespace(namespace)
    if not (is_new or is_for_all) or not _imports.is_redirected(namespace) or _handover.real_module("numba") is None:
        return
    name = namespace.get("__name__")
    if is_new and not _reason_for_all:
        subject = "all decorated functions" if is_for_all else f"the decorated functions of {name}"
        print(f"jitpad: Numba runs {subject}, because {name} {reason}", file=sys.stderr)
    namespaces = {id(it): it for it in [namespace, *(_users_modules() if is_for_all else ())]}
    _reason_for_all = _reason_for_all or (reason if is_for_all else None)
    _rebind([it for it in namespaces.values() if not _handover.has_namespace(it)], f"{name} {reason}")


def _users_modules() -> Iterator[Namespace]:
    namespaces = (vars(it) for it in list(sys.modules.values()) if type(it) is ModuleType)
    return filter(_imports.is_redirected, namespaces)


def _rebind(namespaces: list[Namespace], reason: str) -> None:
    _hide_hooks()
    _keep_up()
    rebinder = _Rebinder()
    for namespace in namespaces:
        _handover.add_namespace(namespace)
    for function in list(_dispatchers.decorated):
        if _handover.has_namespace(function.py_func.__globals__):
            function._divert(reason)
    # Numba compiles a function with signatures at once, so the names that it may use are rebound before it.
    for has_functions in (False, True):
        for namespace in namespaces:
            for name, value in list(namespace.items()):
                namespace[name] = rebinder.named(name, value, has_functions)
        _handover.catch_up()


@functools.cache
def _hide_hooks() -> None:
    """Lets Numba compile a function that has been hot, whose bytecode starts with a call to jitpad."""
    bytecode: Any = importlib.import_module("numba.core.bytecode")
    original = bytecode.get_code_object
    bytecode.get_code_object = lambda it: _source.plain_code(it) if type(it) is FunctionType else original(it)


@functools.cache
def _keep_up() -> None:
    """Gives Numba, before each compilation, the overloads of the modules that are still jitpad's."""
    event = importlib.import_module("numba.core.event")
    methods = {"on_start": lambda *_: _handover.catch_up(), "on_end": lambda *_: None}
    event.register("numba:compile", type("Preparer", (event.Listener,), methods)())


class _Rebinder:
    """Finds the real Numba's counterparts of the values in a namespace."""

    def __init__(self) -> None:
        # For the `id` of each value in jitpad's modules, the modules and the names that it has.
        self._places: dict[int, list[tuple[str, str]]] = {}
        self._modules: dict[int, str] = {}
        for path, module in sorted(sys.modules.copy().items(), key=lambda it: len(it[0])):
            if f"{path}.".startswith("jitpad.numba.") and "._" not in path:
                path = path.removeprefix("jitpad.")
                self._modules.setdefault(id(module), path)
                for name, value in vars(module).items():
                    self._places.setdefault(id(value), []).append((path, name))

    def named(self, name: str, value: Any, has_functions: bool) -> Any:
        # The name tells `njit` from `jit`, and `TypingError` from `TypeError`, though each pair is one object here.
        places = [it for it in self._places.get(id(value), ()) if it[1] == name]
        is_numbas = _is_own(value) or type(value) is type and issubclass(value, Exception)
        found = self._first(places) if is_numbas else None
        return self.real(value, has_functions) if found is None else found

    def real(self, value: Any, has_functions: bool = True, depth: int = 0) -> Any:
        kind = type(value)
        if id(value) in self._modules:
            return _handover.real_module(self._modules[id(value)]) or value
        if kind in (list, tuple, dict) and len(value) <= _MAX_ITEMS and depth < _MAX_DEPTH:
            keys = list(value) if kind is dict else range(len(value))
            items = {key: self.real(value[key], has_functions, depth + 1) for key in keys}
            if all(item is value[key] for key, item in items.items()):
                return value
            if kind is tuple:
                return tuple(items.values())
            for key, item in items.items():
                value[key] = item
            return value
        if issubclass(kind, types.Type | types.Signature | _dispatchers.Dispatcher | _jitclass.JitClassType):
            is_function = issubclass(kind, _dispatchers.Dispatcher)
            # What Numba rejects stays as it is, and fails where it is used instead of at this import.
            with contextlib.suppress(Exception):
                if kind is _jitclass.JitClassType:
                    return _handover.real_class(value.class_type)
                return _handover.translate(value) if has_functions or not is_function else value
            return value
        found = self._first(self._places.get(id(value), ())) if _is_own(value) else None
        return value if found is None else found

    @staticmethod
    def _first(places: Iterable[tuple[str, str]]) -> Any:
        found = (getattr(_handover.real_module(module), name, None) for module, name in places if name[0] != "_")
        return next((it for it in found if it is not None), None)


def _is_own(value: object) -> bool:
    owner = value if issubclass(type(value), type | FunctionType | functools.partial) else type(value)
    return str(getattr(owner, "__module__", "")).partition(".")[0] == "jitpad"
