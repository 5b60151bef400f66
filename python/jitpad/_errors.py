"""jitpad's exception classes, and the conversion of compiled code's errors to Python exceptions."""

import ast
import builtins
import importlib
import sys
from types import TracebackType

from jitpad import _source, _stand_ins

# A filename, a line number and a function name.
Frame = tuple[str, int, str | None]


class UnsupportedError(BaseException):
    """Valid Python that jitpad cannot compile. It is no `Exception`, since Python would not have raised."""

    __module__ = "jitpad"

    def __reduce__(self) -> tuple[object, ...]:
        return _from_elsewhere, self.args, vars(self)


class _UnsupportedElsewhere(UnsupportedError, Exception):
    """One that another process has raised. Dask's client waits for ever if a task's error is no `Exception`."""

    __module__ = "jitpad"
    __qualname__ = "UnsupportedError"


def _from_elsewhere(*args: object) -> UnsupportedError:
    return _UnsupportedElsewhere(*args)


class Refusal(UnsupportedError):
    """An `UnsupportedError` that is raised at compile time, before any of the code has run."""

    __module__ = "jitpad"
    __qualname__ = "UnsupportedError"


class InternalError(BaseException):
    """A bug in jitpad."""

    __module__ = "jitpad"


class PassError(BaseException):
    """A pass in Python raised an exception or broke the IR. The code that was being compiled is not at fault."""

    __module__ = "jitpad"


class UsageError(Exception):
    """A command was given wrong arguments."""

    __module__ = "jitpad"


class CudaError(RuntimeError):
    """A launch, a copy or a kernel failed on the device."""

    __module__ = "jitpad"


_OWN = {it.__name__: it for it in (UnsupportedError, Refusal, InternalError, UsageError, CudaError)}
_NUMPYS = {"LinAlgError": "numpy.linalg", "AxisError": "numpy.exceptions"}


def exception(name: str, message: str, form: str, hint: str | None, frames: list[Frame]) -> BaseException:
    """Builds the Python exception for an error in compiled code.

    `form` says how `message` was made of the arguments. `frames` lists compiled frames, outermost first.
    """
    module = importlib.import_module(_NUMPYS[name]) if name in _NUMPYS else builtins
    cls = _stand_ins.class_with(name) if " " in name else _OWN.get(name) or getattr(module, name)
    error: BaseException = cls(*_arguments(message, form))
    if name != "UsageError" and (place := frames[-1][:2] if frames else _calling_line()):
        error.add_note("at {}:{}".format(*place))
    if hint:
        error.add_note(f"hint: {hint}")
    traceback = None
    for file, line, function in reversed(frames):
        traceback = _entry(_source.filename_of(file), line, function or "<module>", traceback)
    return error.with_traceback(traceback)


def _arguments(message: str, form: str) -> tuple[object, ...]:
    if form in ("shown", "many"):
        try:
            value = float(message) if message in ("inf", "-inf", "nan") else ast.literal_eval(message)
            return tuple(value) if form == "many" else (value,)  # type: ignore[arg-type]
        except (ValueError, SyntaxError):
            pass
    return (message,) if message or form == "empty" else ()


def _calling_line() -> tuple[str, int] | None:
    frame = sys._getframe()
    while _source.is_own(frame.f_code.co_filename) and frame.f_back:
        frame = frame.f_back
    return (
        None
        if _source.is_own(frame.f_code.co_filename)
        else (_source.name_of(frame.f_code.co_filename), frame.f_lineno)
    )


def _entry(filename: str, line: int, function: str, inner: TracebackType | None) -> TracebackType:
    """Builds a traceback entry. That needs a real frame, so this runs a stub with the function's name and line."""
    code = compile("frame()", filename, "eval").replace(co_name=function, co_firstlineno=line)
    frame = eval(code, {"frame": sys._getframe})
    # An instruction offset of -1 stops Python from underlining any columns.
    return TracebackType(inner, frame, -1, line)


def without_own_frames(traceback: TracebackType | None) -> TracebackType | None:
    entries = []
    while traceback:
        entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        if not _source.is_own(entry.tb_frame.f_code.co_filename):
            traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
