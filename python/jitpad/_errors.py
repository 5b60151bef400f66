"""jitpad's own exceptions, and the exceptions of compiled code as Python's."""

import ast
import builtins
import importlib
import sys
from types import TracebackType

from jitpad import _source

# A file's name, a line, and the function that it is in.
Frame = tuple[str, int, str | None]


class UnsupportedError(BaseException):
    """Valid Python that jitpad cannot compile. It is no `Exception`, since Python would not have raised."""

    __module__ = "jitpad"


class Refusal(UnsupportedError):
    """The same, found before anything has run."""

    __module__ = "jitpad"
    __qualname__ = "UnsupportedError"


class InternalError(BaseException):
    """A bug in jitpad."""

    __module__ = "jitpad"


class UsageError(Exception):
    """A command was given wrong arguments."""

    __module__ = "jitpad"


class CudaError(RuntimeError):
    """A launch, a copy or a kernel failed on the device."""

    __module__ = "jitpad"


_OWN = {it.__name__: it for it in (UnsupportedError, Refusal, InternalError, UsageError, CudaError)}
_NUMPYS = {"LinAlgError": "numpy.linalg", "AxisError": "numpy.exceptions"}


def exception(name: str, message: str, is_text: bool, hint: str | None, frames: list[Frame]) -> BaseException:
    """Unless `is_text`, the message is the `repr` of the arguments. The frames are compiled code's, outermost first."""
    module = importlib.import_module(_NUMPYS[name]) if name in _NUMPYS else builtins
    error: BaseException = (_OWN.get(name) or getattr(module, name))(*_arguments(message, is_text))
    if name != "UsageError" and (place := frames[-1][:2] if frames else _calling_line()):
        error.add_note("at {}:{}".format(*place))
    if hint:
        error.add_note(f"hint: {hint}")
    traceback = None
    for file, line, function in reversed(frames):
        traceback = _entry(_source.filename_of(file), line, function or "<module>", traceback)
    return error.with_traceback(traceback)


def _arguments(message: str, is_text: bool) -> tuple[object, ...]:
    if not is_text:
        try:
            return (float(message) if message in ("inf", "-inf") else ast.literal_eval(message),)
        except (ValueError, SyntaxError):
            pass
    return (message,) if message else ()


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
    """A traceback needs real frames, so this runs a stand-in that claims to be the function."""
    code = compile("frame()", filename, "eval").replace(co_name=function, co_firstlineno=line)
    frame = eval(code, {"frame": sys._getframe})
    # Without an instruction there are no columns to mark.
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
