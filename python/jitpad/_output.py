"""Where the engine's outputs go, and what becomes of the text that a transaction prints.

That text is held back until the commit. If the transaction runs long, some is let through early. If it then bails out,
CPython prints the same again, and that much is dropped.
"""

import _thread
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

from jitpad import _native, _source

# Takes an output as plain text, as text with colours, and perhaps as HTML.
Display = Callable[[str, str, str | None], None]


def _print(plain: str, colored: str, html: str | None) -> None:
    has_color = sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")
    print(colored if has_color else plain)


displays: list[Display] = [_print]


def display(plain: str, colored: str, html: str | None) -> None:
    displays[-1](plain, colored, html)


def write(text: str, is_error: bool) -> None:
    if stream := sys.stderr if is_error else sys.stdout:
        stream.write(text)


def can_hold_output() -> bool:
    """A stream of the user's own could tell one long `write` from many short ones."""
    code = getattr(getattr(sys.stdout, "write", None), "__code__", None)
    return sys.stdout is not None and not (code and _source.is_users(code.co_filename))


class _Skipper:
    """Stands in for `sys.stdout` until it has dropped the text that has been shown already."""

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
        # How many characters of the running transaction have been let through, or None if nobody has tried.
        self._early: int | None = None
        self._needs_flush = False

    def release_early(self) -> None:
        """Another thread calls this while a transaction runs."""
        with self._lock:
            self._early = self._early or 0
            if text := _native.take_held_output():
                self._early += len(text)
                sys.stdout.write(text)
                self._needs_flush = True

    def flush(self) -> None:
        """Native code does not say whether a `print` asked for this, so it follows all that has been printed."""
        if self._needs_flush:
            self._needs_flush = False
            sys.stdout.flush()

    def end(self, is_replayed: bool) -> None:
        """Follows each transaction. One that has bailed out has nothing held any more."""
        if self._early is not None:
            with self._lock:
                if is_replayed and self._early:
                    sys.stdout = _Skipper(sys.stdout, self._early)
                self._early = None
        if text := _native.take_held_output():
            sys.stdout.write(text)
            self._needs_flush = True

    def abandon_replay(self) -> None:
        """After an interrupt, the text that was to be dropped never comes."""
        while isinstance(sys.stdout, _Skipper):
            sys.stdout = sys.stdout._stream


held = HeldOutput()
