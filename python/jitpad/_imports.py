"""Makes `import numba` give jitpad's implementation: in the user's code, or with `--replace-numba` everywhere."""

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from jitpad import _native, _source


def redirect_numba() -> None:
    if isinstance(builtins.__import__, _native.Importer):
        return
    original = builtins.__import__

    def import_numba(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or name.partition(".")[0] != "numba" or not _is_users(globals or {}):
            return original(name, globals, locals, fromlist or (), level)
        ours = importlib.import_module("jitpad.numba")
        if ours._namespaces.notice_import(globals, sys._getframe(1).f_code, name, fromlist or ()):
            return original(name, globals, locals, fromlist or (), level)
        # For a path that Numba never had either, importing it gives the right error.
        module = ours._import(name) or importlib.import_module(name)
        return module if fromlist else ours

    builtins.__import__ = _native.Importer(original, import_numba)


def restore_numba() -> None:
    if isinstance(builtins.__import__, _native.Importer):
        builtins.__import__ = builtins.__import__.original


def replace_numba() -> None:
    importlib.import_module("jitpad.numba")
    ours = {name: it for name, it in sys.modules.items() if name.startswith("jitpad.numba") and "._" not in name}
    sys.modules.update({name.removeprefix("jitpad."): module for name, module in ours.items()})


def is_replaced() -> bool:
    return sys.modules.get("numba") is sys.modules["jitpad.numba"]


def is_redirected(globals: Mapping[str, Any]) -> bool:
    """Whether `import numba` is redirected in this namespace, because it is the user's."""
    return isinstance(builtins.__import__, _native.Importer) and _is_users(globals)


def reach_spawned_processes() -> None:
    """Makes `import numba` mean the same in the processes that `multiprocessing` spawns as it does in this one."""
    from multiprocessing import spawn

    original = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: {**original(name), "jitpad": _Redirection()}


class _Redirection:
    """Unpickling this repeats what has been done to `import numba`. A child does that before it imports the program."""

    def __reduce__(self) -> tuple[object, ...]:
        return _repeat, (is_replaced(), isinstance(builtins.__import__, _native.Importer), _source.folders())


def _repeat(replaces: bool, redirects: bool, folders: list[str]) -> None:
    for folder in folders:
        _source.add_folder(folder)
    if redirects:
        redirect_numba()
    if replaces:
        replace_numba()


def _is_users(globals: Mapping[str, Any]) -> bool:
    return globals.get("__name__") in ("__main__", "__mp_main__") or _source.is_users(
        globals.get("__file__") or "<unknown>"
    )
