"""Interrupts the main thread every few milliseconds to see what it is running.

A timer thread records which functions are on the stack, and schedules the rest of the sample on the main thread.
"""

import _thread
import functools
import gc
import os
import sys
from collections import OrderedDict
from collections.abc import Callable
from time import perf_counter, sleep
from types import FrameType, FunctionType

from jitpad import _native
from jitpad._auto import company
from jitpad._output import held

# Sampling is frequent at the start of a statement, and then slows down.
MIN_INTERVAL = 0.002
_MAX_INTERVAL = 0.02
# The largest share of the time that sampling may take. It matters for deep stacks, which are slow to sample.
_SHARE = 0.005
# How long output may be held back, and how long an idle process keeps memory for reuse.
OUTPUT_SECONDS = 0.1
_IDLE_SECONDS = 2.0

# The phases of garbage collection, the current one last.
_collector = OrderedDict.fromkeys(("start", "stop"))


@functools.cache
def _watch_collector() -> None:
    """Before Python 3.11.8, a sample that parses source in a finalizer breaks any `ast.parse` that is under way."""
    if sys.version_info < (3, 11, 8):
        # This callback runs no Python code, in which a sample could be taken.
        gc.callbacks.append(_collector.move_to_end)  # type: ignore[arg-type]


@functools.cache
def detect_frame_layout() -> None:
    def probe(marker: object) -> bool:
        return _native.learn_frame_layout(sys._getframe(), itself[0], marker)

    itself = [probe]
    if not probe(object()):
        raise ImportError("jitpad does not know this Python's frames")


class Sampler:
    def __init__(self, take: Callable[[FrameType | None, list[FunctionType]], None]) -> None:
        """`take` receives the main thread's frame, and the functions that were running when the timer fired."""
        self._take = take
        self._has_thread = False
        self._sampled = _thread.allocate_lock()
        self._began = perf_counter()
        self._cost = 0.0
        os.register_at_fork(after_in_child=self._after_fork)

    def start(self) -> None:
        """Starts the timer thread if necessary, and resets sampling to its highest rate."""
        self._began = perf_counter()
        if not self._has_thread:
            detect_frame_layout()
            _watch_collector()
            self._has_thread = True
            # Use `_thread`, since a `threading` thread would show up in the program's own thread counts.
            company.own_threads.add(_thread.start_new_thread(self._run_timer, ()))

    def _after_fork(self) -> None:
        had_thread, self._has_thread, self._sampled = self._has_thread, False, _thread.allocate_lock()
        company.own_threads.clear()
        company.invalidate_cache()
        if had_thread:
            self.start()

    def _run_timer(self) -> None:
        asked = perf_counter()
        while True:
            age = perf_counter() - self._began
            sleep(max(min(age / 8, max(_MAX_INTERVAL, self._cost / _SHARE), 5 * _MAX_INTERVAL), MIN_INTERVAL))
            # The last sample has usually been taken by now. Not blocking on it saves a second wait for the GIL.
            while not self._sampled.acquire(timeout=OUTPUT_SECONDS):
                if _native.is_busy():
                    held.release_early()
                    held.flush()
                elif perf_counter() > asked + _IDLE_SECONDS:
                    _native.tidy()
                    self._sampled.acquire()
                    self._sampled.release()
            _native.call_soon(functools.partial(self._sample, _native.main_threads_functions()), self._sampled.release)
            asked = perf_counter()

    def _sample(self, functions: list[FunctionType]) -> None:
        if next(reversed(_collector)) == "start":
            return
        try:
            began = perf_counter()
            self._take(sys._getframe().f_back, functions)
            # Limit the estimate's growth, so that one slow sample, such as one that builds a hook, does not delay the
            # next.
            self._cost = min(perf_counter() - began, 2 * self._cost + _SHARE * MIN_INTERVAL)
        except RecursionError:
            # The program is near the recursion limit, and the sampler's frames must not make it fail.
            pass
