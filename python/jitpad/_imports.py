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
        # For a submodule that jitpad lacks, import the real Numba's.
        module = sys.modules.get(f"jitpad.{name}") or importlib.import_module(name)
        return module if fromlist else ours

    builtins.__import__ = _native.Importer(original, import_numba)


def restore_numba() -> None:
    if isinstance(builtins.__import__, _native.Importer):
        builtins.__import__ = builtins.__import__.original


def replace_numba() -> None:
    importlib.import_module("jitpad.numba")
    ours = {name: it for name, it in sys.modules.items() if name.startswith("jitpad.numba") and "._" not in name}
    sys.modules.update({name.removeprefix("jitpad."): module for name, module in ours.items()})


def _is_users(globals: Mapping[str, Any]) -> bool:
    return globals.get("__name__") == "__main__" or _source.is_users(globals.get("__file__") or "<unknown>")
