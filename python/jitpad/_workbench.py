"""Runs the user's code for the command line and the commands. The extension module calls these by name."""

import __future__

import ast
import builtins
import contextlib
import linecache
import os
import runpy
import sys
import tokenize
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from jitpad import _answers, _explain, _imports, _native, _source, _variables
from jitpad._auto.monitor import monitor
from jitpad._errors import without_own_frames
from jitpad._imports import replace_numba
from jitpad._output import held

__all__ = ["replace_numba"]


class Main:
    """The module in which cells run."""

    def __init__(self) -> None:
        self.scope: dict[str, Any] = {}
        # The names that existed before the user's first cell.
        self.initial: dict[str, Any] = {}
        self.folder: str | None = None
        # The flags of the `__future__` imports so far.
        self.flags = 0
        self.failed_line = 0


main = Main()


def attach(scope: dict[str, Any], initial: dict[str, Any]) -> None:
    main.scope, main.initial = scope, initial
    _source.add_folder(os.getcwd())
    _imports.redirect_numba()
    monitor.start()


def open_main() -> None:
    module = ModuleType("__main__")
    vars(module).update(__builtins__=builtins, __annotations__={})
    # Keep the original `__main__` alive, since the `jitpad` script is still running in it.
    sys.modules["__jitpad_main__"], sys.modules["__main__"] = sys.modules["__main__"], module
    if not sys.flags.safe_path:
        del sys.path[0]
    set_folder("")
    attach(vars(module), dict(vars(module)))


def set_folder(folder: str) -> str:
    previous, main.folder = main.folder, folder
    if previous in sys.path:
        sys.path.remove(previous)
    sys.path.insert(0, folder)
    _source.add_folder(folder)
    return previous or ""


def open_program(path: str) -> str:
    if path != "<string>":
        main.scope.update(__file__=os.path.abspath(path), __cached__=None)
        set_folder(os.path.dirname(os.path.realpath(path)))
    return path


def open_notebook(path: str) -> None:
    set_folder(os.path.dirname(os.path.realpath(path)))


def read_source(path: str) -> str:
    with tokenize.open(path) as file:
        return file.read()


def read_line() -> str | None:
    line = sys.stdin.readline()
    return line.removesuffix("\n").removesuffix("\r") if line else None


@contextlib.contextmanager
def statement(code: CodeType) -> Iterator[None]:
    monitor.begin_statement(code, main.scope)
    try:
        yield
    finally:
        monitor.end_statement()


def run(name: str, text: str, shows_value: bool, is_program: bool) -> None:
    """Runs a whole program, a cell, or the part of a cell between two commands."""
    filename = name if name.startswith("<") else os.path.abspath(name)
    _source.remember(filename, text, name)
    if name.startswith("<"):
        _show_in_tracebacks(filename, text)
    main.failed_line = 0
    _native.watch_signals()
    monitor.follow_settings()
    try:
        statements = ast.parse(text, filename).body
        # As in IPython, compile each statement of a cell separately, so that each one's calls can be recorded.
        units = [statements] if is_program else [[it] for it in statements]
        last = statements[-1] if shows_value and statements and not text.rstrip().endswith(";") else None
        for line, code in [(unit[0].lineno, _compile(unit, filename, unit[0] is last)) for unit in units if unit]:
            main.failed_line, code = line, monitor.with_forecasts(code) if is_program else code
            with statement(code):
                value = eval(code, main.scope)
            _show_value(value)
        _native.end_cell()
    finally:
        _flush()


def _compile(unit: list[ast.stmt], filename: str, is_shown: bool) -> CodeType:
    tree: ast.Module | ast.Expression = ast.Module(unit, [])
    if len(unit) == 1 and isinstance(only := unit[0], ast.Expr):
        if is_shown:
            tree = ast.Expression(only.value)
        elif isinstance(only.value, ast.Constant) and only.lineno > 1:
            # Compiled alone, a later string statement would wrongly become the module's docstring.
            tree = ast.Module([], [])
    kind = "exec" if isinstance(tree, ast.Module) else "eval"
    code: CodeType = compile(tree, filename, kind, main.flags, dont_inherit=True)
    main.flags |= code.co_flags & __future__.annotations.compiler_flag
    return code


def _show_in_tracebacks(filename: str, text: str) -> None:
    """Adds a cell's text to `linecache`.

    The parts between commands arrive separately, padded with blank lines, so each is merged with the earlier ones.
    """
    known, lines = linecache.getlines(filename), text.splitlines(keepends=True)
    lines[: len(known)] = [new if new.strip() else old for old, new in zip(known, lines, strict=False)]
    linecache.cache[filename] = len(text), None, lines, filename


def _show_value(value: object) -> None:
    if value is not None:
        print(repr(value))
        main.scope.update(_=value, __=main.scope.get("_"), ___=main.scope.get("__"))


def _flush() -> None:
    """Flushes Python's streams to keep output in order, since commands write directly to the file descriptors."""
    held.flush()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, ValueError):
            stream.flush()


def failed_line() -> int:
    return main.failed_line


def report(error: BaseException) -> int | None:
    """Prints an exception that ended a cell, as Python would. Returns the exit status for a `SystemExit`."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return error.code or 0
        print(error.code, file=sys.stderr)
        return 1
    error = error.with_traceback(without_own_frames(error.__traceback__))
    sys.last_type, sys.last_value, sys.last_traceback = type(error), error, error.__traceback__
    if sys.excepthook is sys.__excepthook__:
        import traceback

        # Unlike the default hook, this finds the lines of cells.
        traceback.print_exception(error)
    else:
        sys.excepthook(type(error), error, error.__traceback__)
    _flush()
    return None


def follow_settings() -> None:
    monitor.follow_settings()


def variables() -> list[tuple[str, str, str]]:
    return _variables.listing(main.scope, main.initial)


def describe(path: str, with_source: bool) -> list[str | None] | None:
    return _variables.describe(path, main.scope, with_source)


def complete(before: str) -> tuple[str, list[str]]:
    return _variables.complete(before, main.scope)


def bind(name: str, value: object) -> None:
    main.scope[name] = value


def difference(first: str, second: str) -> float:
    return _answers.difference(main.scope[first], main.scope[second])


def reset() -> None:
    own = {name: main.scope[name] for name in ("__name__", "__builtins__") if name in main.scope}
    main.scope.clear()
    main.scope.update(own | main.initial)


def _function(name: str) -> object:
    with contextlib.suppress(LookupError):
        return _variables.lookup(name, main.scope)
    return None


def compile_calls(name: str | None) -> str | None:
    try:
        if name:
            return _explain.compile_calls(_function(name))
        _explain.compile_latest_calls()
        return None
    finally:
        _native.end_cell()


def explain(name: str) -> tuple[str, list[_native.Reason | str]] | None:
    return _explain.explain(name, _function(name))


def run_module(arguments: list[str]) -> None:
    sys.argv = ["-m", *arguments[1:]]
    set_folder(os.getcwd())
    try:
        with statement(compile("", "<module>", "exec")):
            # This is what `python -m` calls. Unlike `run_module`, it leaves the module as `__main__`.
            runpy._run_module_as_main(arguments[0])  # type: ignore[attr-defined]
        _native.end_cell()
    finally:
        _flush()


def start_kernel(connection_file: str, arguments: list[str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    # Drop the notebook's folder from the path, as ipykernel's launcher does, so that its files cannot shadow the
    # kernel's modules.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    sys.argv[1:] = ["-f", connection_file, *arguments]
    app: Any = IPKernelApp.instance()
    app.initialize()
    app.shell.extension_manager.load_extension("jitpad")
    app.start()
