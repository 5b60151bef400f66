"""Finds the lines that CPython spends its time on during `:profile`."""

import _thread
import linecache
import sys
import time
from collections import defaultdict
from types import CodeType, FrameType

from jitpad import _native, _source
from jitpad._auto import company

_INTERVAL = 0.001

# The name and the text of a file, a line of it, and its seconds.
Line = tuple[str, str, int, float]


class LineSampler:
    """Samples the thread that creates it. The engine measures how much of the time was CPython's."""

    def __init__(self) -> None:
        self._thread = _thread.get_ident()
        # `None` stands for jitpad's own Python code.
        self._seconds: defaultdict[tuple[CodeType, int] | None, float] = defaultdict(float)
        self._is_stopping = False
        self._running = _thread.allocate_lock()
        self._running.acquire()
        # A sample has to wait this long for the interpreter's lock.
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(_INTERVAL)
        self._own_thread = _thread.start_new_thread(self._run, ())
        company.own_threads.add(self._own_thread)

    def _run(self) -> None:
        counted = _native.host_seconds()
        try:
            while not self._is_stopping:
                time.sleep(_INTERVAL)
                if not _native.is_busy():
                    before, counted = counted, _native.host_seconds()
                    self._seconds[_place(company.frames().get(self._thread))] += counted - before
        finally:
            self._running.release()

    def finish(self) -> tuple[list[Line], float]:
        """Returns the lines, and the seconds in jitpad's own Python code."""
        self._is_stopping = True
        self._running.acquire()
        company.own_threads.discard(self._own_thread)
        company.invalidate_cache()
        sys.setswitchinterval(self._switch_interval)
        lines = []
        for place, seconds in self._seconds.items():
            if place and seconds:
                code, line = place
                source = _source.find(code)
                text = source.text if source else "".join(linecache.getlines(code.co_filename))
                lines.append((_source.name_of(code.co_filename), text, line, seconds))
        return lines, self._seconds[None]


def _place(frame: FrameType | None) -> tuple[CodeType, int] | None:
    """The innermost line of the user's, unless that is waiting for jitpad."""
    while frame and not _source.is_own(frame.f_code.co_filename):
        if _source.is_users(frame.f_code.co_filename) and frame.f_lineno:
            return frame.f_code, frame.f_lineno
        frame = frame.f_back
    return None
