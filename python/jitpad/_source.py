"""Decides which code is the user's, and finds the source that it was compiled from.

A file may have changed since it ran, and several cells may share a name. So a text counts as a code object's source
only if compiling it reproduces that code.
"""

import ast
import contextlib
import dis
import functools
import linecache
import os
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_TIMEIT = "<magic-timeit>"
# `%timeit` merges its template, the setup and the statements into one function, so their line numbers overlap. The
# timed statements are marked by adding this to their columns, which no traceback shows.
_TIMED_COLUMN = 1000
# An instruction's position, as `co_positions` gives it.
Span = tuple[int | None, ...]
NOWHERE: Span = (None,) * 4

_OWN_FOLDER = os.path.dirname(__file__) + os.sep
# The flag of `from __future__ import annotations`, the only future import that still has one.
_FUTURE_FLAGS = 0x1000000

_folders: set[str] = set()
# The texts that have run under each filename, newest first.
_texts: dict[str, list[str]] = {}
# The name of each cell in messages, where it differs from the filename.
_names: dict[str, str] = {}
# The latest texts with functions that `exec`, `eval` or `compile` has been given.
_generated: deque[str] = deque(maxlen=256)
# The same for syntax trees.
_generated_trees: deque[ast.Module] = deque(maxlen=64)


class CodeTable(Generic[T]):
    """A dict keyed by the identity of code objects. An entry disappears when its code is freed."""

    def __init__(self) -> None:
        self.entries: dict[int, T] = {}
        self._watchers: dict[int, weakref.ref[CodeType]] = {}

    def get(self, code: CodeType) -> T | None:
        return self.entries.get(id(code))

    def set(self, code: CodeType, value: T) -> T:
        key = id(code)

        def forget(_: object) -> None:
            del self.entries[key], self._watchers[key]

        self.entries[key], self._watchers[key] = value, weakref.ref(code, forget)
        return value


def is_own(filename: str) -> bool:
    return filename.startswith(_OWN_FOLDER)


def add_folder(folder: str) -> None:
    """Treats the modules in and below a folder as the user's, except for installed packages."""
    if (folder := os.path.join(os.path.abspath(folder), "")) not in _folders:
        _folders.add(folder)
        is_users.cache_clear()


def folders() -> list[str]:
    return sorted(_folders)


def remember(filename: str, text: str, name: str | None = None) -> None:
    """Records the source of a cell or program that is about to run."""
    if filename not in _texts:
        is_users.cache_clear()
    _texts[filename] = [text, *(it for it in _texts.get(filename, ()) if it != text)]
    if name:
        _names[filename] = name


def note_generated(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook that records generated source. Numba compiles bytecode, so programs expect it to take such code."""
    if event == "compile" and isinstance(arguments[0], bytes) and str(arguments[1]).startswith("<"):
        text = arguments[0].decode(errors="replace")
        if ("def " in text or "lambda" in text) and text not in _generated:
            _generated.append(text)
    elif event == "compile" and isinstance(tree := arguments[0], ast.Module) and not isinstance(tree, _Recompiled):
        if any(isinstance(it, ast.FunctionDef) for it in tree.body):
            _generated_trees.append(tree)


class _Recompiled(ast.Module):
    """A tree that is compiled only to be compared with code."""


def remember_timed(text: str, tree: ast.AST) -> ast.AST:
    """Records the statements that `%timeit` has parsed, and shifts their columns if they contain a loop."""
    remember(_TIMEIT, text)
    nodes: list[Any] = [it for it in ast.walk(tree) if hasattr(it, "col_offset")]
    if any(isinstance(it, ast.For | ast.While) for it in nodes):
        for node in nodes:
            node.col_offset += _TIMED_COLUMN
            node.end_col_offset += _TIMED_COLUMN
    return tree


def span_in_source(code: CodeType, span: Span) -> Span:
    """Converts an instruction's position to a position in the source that `find` returns."""
    line, end_line, column, end_column = span
    if code.co_filename != _TIMEIT or column is None or end_column is None:
        return span
    return (line, end_line, column - _TIMED_COLUMN, end_column - _TIMED_COLUMN) if column >= _TIMED_COLUMN else NOWHERE


def pin(code: CodeType) -> None:
    """Snapshots a function's source file, which may change before the function is compiled."""
    filename = code.co_filename
    linecache.checkcache(filename)
    if lines := linecache.getlines(filename):
        remember(filename, "".join(lines))
    elif filename not in _texts:
        find_function(code)


@functools.cache
def is_users(filename: str) -> bool:
    if filename in _texts:
        return True
    if filename.startswith("<") or is_own(filename):
        return False
    path = os.path.abspath(filename)
    is_installed = path.startswith(os.path.dirname(os.__file__)) or "site-packages" in path or "dist-packages" in path
    return not is_installed and path.startswith(tuple(_folders))


def texts(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The filename and text of everything that has been remembered, and of these files."""
    yield from [(file, text) for file, versions in _texts.items() for text in versions]
    yield from ((file, "".join(linecache.getlines(file))) for file in files if file not in _texts)


def name_of(filename: str) -> str:
    return _names.get(filename, filename)


def filename_of(name: str) -> str:
    return next((filename for filename, known in reversed(_names.items()) if known == name), name)


@dataclass(frozen=True)
class Source:
    filename: str
    text: str
    # The statements that were compiled together: a whole file, or part of a cell as IPython splits it.
    unit: tuple[ast.stmt, ...]
    # The function's definition, or for top-level code a module of those statements.
    node: Definition | ast.Module

    @property
    def name(self) -> str:
        return name_of(self.filename)


_sources: CodeTable[Source] = CodeTable()


def find(code: CodeType) -> Source | None:
    if known := _sources.get(code):
        return known
    filename = code.co_filename
    if filename == _TIMEIT and code.co_name == "inner":
        # IPython has wrapped the statements in a generated function, which has no source.
        text = _texts[filename][0]
        return _sources.set(code, Source(filename, text, parse(text), ast.Module(list(parse(text)), [])))
    # Parsing and compiling every generated text would take a good part of a second.
    word = "" if code.co_name == "<module>" else code.co_name.strip("<>")
    generated = [it for it in reversed(tuple(_generated)) if word in it] if filename.startswith("<") else []
    for text in [*_texts.get(filename, ()), "".join(linecache.getlines(filename)), *generated]:
        for unit in _units(code, parse(text)):
            if (node := _node_of(code, unit)) and _is_compiled_from(code, unit):
                return _sources.set(code, Source(filename, text, unit, node))
    return None


def declare(code: CodeType, source: Source) -> None:
    """Records the source of code that was compiled from a modified tree with the original positions."""
    _sources.set(code, source)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Suppresses the warnings of recompiling source, which the user has already seen.

    `catch_warnings` would reset Python's record of the warnings that it has shown.
    """
    filters: Any = warnings.filters
    filters.insert(0, ("ignore", None, Warning, None, 0))
    try:
        yield
    finally:
        del filters[0]


@functools.lru_cache(maxsize=32)
def parse(text: str) -> tuple[ast.stmt, ...]:
    try:
        with _quietly():
            return tuple(ast.parse(text).body)
    except (SyntaxError, ValueError):
        return ()


def _units(code: CodeType, statements: tuple[ast.stmt, ...]) -> Iterator[tuple[ast.stmt, ...]]:
    line = (
        next((line for *_, line in code.co_lines() if line), 0) if code.co_name == "<module>" else code.co_firstlineno
    )
    around = [it for it in statements if _first_line(it) <= line <= (it.end_lineno or 0)]
    yield from ((statement,) for statement in around)
    # Also try with the imports, since a call's bytecode depends on whether the module imports the name.
    yield from ((*(it for it in statements if isinstance(it, ast.Import | ast.ImportFrom)), it) for it in around)
    if around:
        yield statements
        # IPython compiles a cell's last expression separately.
        yield statements[:-1]


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


def compile_like(code: CodeType, unit: tuple[ast.stmt, ...], is_wanted: Callable[[CodeType], bool]) -> CodeType | None:
    """Compiles statements with the flags of `code`, and returns the first resulting code object that `is_wanted`."""
    flags = code.co_flags & _FUTURE_FLAGS | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with _quietly():
            module = compile(_Recompiled(list(unit), []), code.co_filename, "exec", flags, dont_inherit=True)
    except SyntaxError:
        return None
    return next(filter(is_wanted, nested_codes(module)), None)


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def _is_compiled_from(code: CodeType, unit: tuple[ast.stmt, ...]) -> bool:
    # pytest rewrites assertions, so recompiling cannot match. It has only just read the file, so trust the text.
    if "_pytest" in sys.modules and any("@pytest_ar" in it.co_names for it in nested_codes(code)):
        return True
    return compile_like(code, unit, lambda it: it == code) is not None


def _node_of(code: CodeType, unit: tuple[ast.stmt, ...]) -> Definition | ast.Module | None:
    module = ast.Module(list(unit), [])
    if code.co_name == "<module>":
        return module
    around = [it for it in unit if _first_line(it) <= code.co_firstlineno <= (it.end_lineno or 0)]
    nodes = (node for statement in around for node in ast.walk(statement) if isinstance(node, Definition))
    found = [
        it for it in nodes if _first_line(it) == code.co_firstlineno and getattr(it, "name", "<lambda>") == code.co_name
    ]
    if len(found) > 1:
        # Several lambdas share the line. Pick the innermost whose body contains all the code's instructions.
        spans = {span for span in code.co_positions() if span[2] != span[3] and span[2] is not None}
        found = [it for it in found if isinstance(it, ast.Lambda) and all(holds(it.body, span) for span in spans)]
    return found[-1] if found else None


def holds(node: ast.stmt | ast.expr, span: Span) -> bool:
    line, end_line, column, end_column = span
    if line is None or end_line is None or column is None or end_column is None:
        return False
    end = node.end_lineno or 0, node.end_col_offset or 0
    return (_first_line(node), node.col_offset) <= (line, column) and (end_line, end_column) <= end


def find_function(code: CodeType) -> Source | None:
    """As `find`. For a function that was compiled from a syntax tree, the source is that tree written out."""
    if source := find(code):
        return source
    for tree in reversed(tuple(_generated_trees)):
        found = [it for it in ast.walk(tree) if isinstance(it, ast.FunctionDef) and it.name == code.co_name]
        if len(found) == 1 and _is_compiled_from(code, tuple(tree.body)):
            return adopt(code, ast.unparse(tree), lambda it: getattr(it, "name", None) == code.co_name)
    return None


def adopt(code: CodeType, text: str, is_it: Callable[[Definition], bool]) -> Source:
    """Records that a definition in a text is a function's source, without compiling it to check that."""
    nodes = (it for statement in parse(text) for it in ast.walk(statement) if isinstance(it, Definition))
    return _sources.set(code, Source(code.co_filename, text, parse(text), next(filter(is_it, nodes))))


def plain_code(function: FunctionType) -> CodeType:
    """A function's code without any hook of jitpad's."""
    hook = next((it for it in function.__code__.co_consts if hasattr(it, "plain_code")), None)
    return function.__code__ if hook is None else hook.plain_code


def global_names(code: CodeType) -> set[str]:
    """The names of the globals that the code reads."""
    instructions = (it for inner in nested_codes(code) for it in dis.get_instructions(inner))
    return {it.argval for it in instructions if it.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
