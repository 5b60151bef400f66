"""The IPython extension. The jitpad kernel is ipykernel with this extension loaded."""

import ast
import functools
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from IPython.core.completer import SimpleCompletion, context_matcher
from IPython.core.error import UsageError as IPythonUsageError
from IPython.display import publish_display_data

from jitpad import _errors, _imports, _native, _output, _source, _workbench
from jitpad._auto.monitor import monitor

# A `:command` line is rewritten as a call to this line magic.
_MAGIC = "jitpad"


def _display(plain: str, colored: str, html: str | None) -> None:
    if html:
        publish_display_data({"text/plain": plain, "text/html": html})
    else:
        print(colored)


def _transform_commands(lines: list[str]) -> list[str]:
    if not any(line.startswith(":") for line in lines) or lines[0].startswith("%%"):
        return lines
    result = lines.copy()
    for first, text in _native.commands_in("".join(lines)):
        # Blank lines in place of a command's further ones keep the numbers of those that follow.
        blanks = ["\n"] * text.count("\n")
        result[first : first + 1 + len(blanks)] = [f"get_ipython().run_line_magic({_MAGIC!r}, {text!r})\n", *blanks]
    return result


class Extension:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._undo: list[Callable[[], object]] = []
        # The raw text of the running cell, and the line of its current statement.
        self._cell, self._line = "", 0
        self._count = 0
        self._is_setup = False

    def load(self) -> None:
        shell = self._shell
        _workbench.attach(shell.user_global_ns, shell.user_ns_hidden)
        monitor.follow_settings()
        _native.warm_up()
        self._undo += [monitor.stop, _imports.restore_numba]
        self._add(shell.input_transformers_cleanup, _transform_commands)
        self._add(shell.Completer.custom_matchers, _complete)
        if hasattr(shell, "kernel"):
            self._add(_output.displays, _display)
        for event, callback in (("pre_run_cell", self._before_cell), ("post_run_cell", self._after_cell)):
            shell.events.register(event, callback)
            self._undo.append(functools.partial(shell.events.unregister, event, callback))
        self._wrap(shell, "run_code", self._run_code)
        self._wrap(shell, "showtraceback", self._show_traceback)
        self._wrap(shell.compile, "ast_parse", self._parse)
        shell.register_magic_function(self._run_command, "line", _MAGIC)
        self._undo.append(lambda: shell.magics_manager.magics["line"].pop(_MAGIC))

    def unload(self) -> None:
        while self._undo:
            self._undo.pop()()

    def _add(self, items: list[Any], item: object) -> None:
        items.append(item)
        self._undo.append(lambda: items.remove(item))

    def _wrap(self, owner: object, name: str, wrapper: Callable[..., Any]) -> None:
        setattr(owner, name, functools.partial(wrapper, getattr(owner, name)))
        self._undo.append(lambda: delattr(owner, name))

    def _run_command(self, line: str) -> None:
        """Runs one of jitpad's commands, as a line that starts with a colon does. `:help` lists them."""
        try:
            _native.run_command("<command>", line if line.startswith(":") else f":{line}")
        except _errors.UsageError as error:
            raise IPythonUsageError("\n".join([str(error), *getattr(error, "__notes__", ())])) from None
        finally:
            monitor.follow_settings()

    _run_command._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]

    def _parse(
        self, parse: Callable[..., ast.AST], source: str, filename: str = "<unknown>", **options: Any
    ) -> ast.AST:
        """Wraps IPython's parser to record the source of each cell.

        The code of `%time` and `%timeit` passes through here too, but is compiled under other filenames.
        """
        if sys._getframe(1).f_code.co_name == "timeit" and not self._shell.ast_transformers:
            # `%timeit` parses twice: first the setup, and then the timed statements.
            self._is_setup = not self._is_setup
            tree = parse(source, filename, **options)
            return tree if self._is_setup else _source.remember_timed(source, tree)
        if filename == "<unknown>":
            _source.remember("<timed exec>", source)
            _source.remember("<timed eval>", source)
        else:
            _source.remember(filename, source, f"In[{self._count}]")
        return parse(source, filename, **options)

    def _before_cell(self, info: Any) -> None:
        self._cell, self._line, self._count = info.raw_cell, 0, len(self._shell.history_manager.input_hist_raw)
        self._is_setup = False
        _native.watch_signals()

    async def _run_code(self, run_code: Callable[..., Any], code: CodeType, *args: Any, **options: Any) -> Any:
        self._line = next((line for *_, line in code.co_lines() if line), self._line)
        monitor.begin_statement(code, self._shell.user_global_ns)
        try:
            return await run_code(code, *args, **options)
        finally:
            monitor.end_statement()

    def _after_cell(self, result: Any) -> None:
        lines = self._cell.splitlines(keepends=True)
        _native.keep_cell("".join(lines if result and result.success else lines[: max(self._line - 1, 0)]))
        self._cell = ""
        _native.end_cell()

    def _show_traceback(self, show: Callable[..., None], exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        kind, error, traceback = exc_tuple or sys.exc_info()
        if error is not None:
            error.__traceback__ = traceback = _errors.without_own_frames(traceback)
            exc_tuple = kind, error, traceback
        show(exc_tuple, *args, **options)


@context_matcher()  # type: ignore[untyped-decorator]
def _complete(context: Any) -> dict[str, object]:
    line = context.text_until_cursor
    found = _native.complete_command(line) if line.startswith(":") else None
    if found is None:
        return {"completions": []}
    word, candidates = found
    # Jupyter replaces only IPython's token, which excludes the colon and stops at a hyphen, so fit the candidates to
    # it.
    kept = len(word) - len(context.token)
    texts = [it[kept:] if kept >= 0 else context.token[:-kept] + it for it in candidates]
    return {"completions": [SimpleCompletion(it, type="keyword") for it in texts], "suppress": True}


_loaded: dict[int, Extension] = {}


def load(shell: Any) -> None:
    if id(shell) not in _loaded:
        _loaded.setdefault(id(shell), Extension(shell)).load()


def unload(shell: Any) -> None:
    _loaded.pop(id(shell)).unload()
