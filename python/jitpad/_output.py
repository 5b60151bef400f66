"""Routes the engine's output, and buffers the text that a transaction prints.

That text is held until the transaction commits, but a long transaction releases some early. If it then bails out,
CPython prints the same text again, and the part that was already shown is dropped.
"""

import _thread
import codecs
import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

from jitpad import _native, _source

# Shows an output, given as plain text, as coloured text and optionally as HTML.
Display = Callable[[str, str, str | None], None]


def _print(plain: str, colored: str, html: str | None) -> None:
    has_color = sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")
    print(colored if has_color else plain)


_FILES = (io.TextIOWrapper, io.BufferedWriter, io.StringIO)
# A file or `None` for `sys.stdout`, what to write, and whether to flush afterwards.
Write = tuple[Any, str, bool]

displays: list[Display] = [_print]


def display(plain: str, colored: str, html: str | None) -> None:
    displays[-1](plain, colored, html)


def write(text: str, is_error: bool) -> None:
    if stream := sys.stderr if is_error else sys.stdout:
        stream.write(text)


def can_hold_output() -> bool:
    """Whether output may be buffered. Not if the user wrote `sys.stdout.write`, which could notice merged writes."""
    code = getattr(getattr(sys.stdout, "write", None), "__code__", None)
    return sys.stdout is not None and not (code and _source.is_users(code.co_filename))


def writer_kind(file: Any) -> str | None:
    """Whether writes to an object can be merged and done later: `"stdout"`, `"text"`, `"binary"`, or `None` if not."""
    kind = type(file)
    is_known = kind in _FILES or (kind.__module__, kind.__name__) == ("ipykernel.iostream", "OutStream")
    if not is_known or file.closed or not file.writable() or {"write", "flush"} & vars(file).keys():
        return None
    if kind is io.BufferedWriter:
        return "binary"
    if kind is io.TextIOWrapper and codecs.lookup(file.encoding).name != "utf-8":
        return None
    return "stdout" if file is sys.stdout else "text"


class _Skipper:
    """Replaces `sys.stdout` during a replay, until it has dropped the text that was already shown."""

    def __init__(self, stream: TextIO, count: int) -> None:
        self._stream, self._count = stream, count

    def write(self, text: str) -> int:
        rest, self._count = text[self._count :], max(self._count - len(text), 0)
        if self._count == 0 and sys.stdout is self:
            sys.stdout = self._stream
        self._stream.write(rest)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class HeldOutput:
    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        # How many characters the running transaction has released early. None until `release_early` is called.
        self._early: int | None = None
        self._needs_flush = False
        self._deferred: list[Write] = []

    def defer(self, writes: list[Write]) -> None:
        """Takes the writes of a transaction that has committed, which follow the text that it holds."""
        self._deferred = writes

    def release_early(self) -> None:
        """Writes out the text held so far. The sampler's thread calls this while a transaction runs."""
        with self._lock:
            self._early = self._early or 0
            if text := _native.take_held_output():
                self._early += len(text)
                sys.stdout.write(text)
                self._needs_flush = True

    def flush(self) -> None:
        """Flushes after any native output, since native code does not report whether a `print` had `flush=True`."""
        if self._needs_flush:
            self._needs_flush = False
            sys.stdout.flush()

    def end(self, is_replayed: bool) -> None:
        """Writes out the held text after a transaction. One that bailed out has already discarded its text."""
        if self._early is not None:
            with self._lock:
                if is_replayed and self._early:
                    sys.stdout = _Skipper(sys.stdout, self._early)
                self._early = None
        if text := _native.take_held_output():
            sys.stdout.write(text)
            self._needs_flush = True
        writes, self._deferred = self._deferred, []
        for target, text, flushes in writes:
            self._needs_flush |= target is None
            file: Any = sys.stdout if target is None else target
            file.write(text.encode("latin-1") if type(file) is io.BufferedWriter else text)
            if flushes:
                file.flush()

    def abandon_replay(self) -> None:
        """Restores `sys.stdout`. After an interrupt, the replayed text that `_Skipper` is waiting for never comes."""
        while isinstance(sys.stdout, _Skipper):
            sys.stdout = sys.stdout._stream


held = HeldOutput()
