"""Interrupts the main thread every few milliseconds, to see what it is running.

Another thread keeps the time. It notes which functions are running, and has the main thread do the rest.
"""

import _thread
import functools
import os
import sys
from collections.abc import Callable
from time import perf_counter, sleep
from types import FrameType, FunctionType

from jitpad import _native
from jitpad._auto import company
from jitpad._output import held

# Samples are frequent when a statement starts, and then thin out.
MIN_INTERVAL = 0.002
_MAX_INTERVAL = 0.02
# Deep stacks make samples dear, and they may take only this share of the time.
_SHARE = 0.005
# How long output may be held back, and how long memory is kept for reuse while nothing runs.
OUTPUT_SECONDS = 0.1
_IDLE_SECONDS = 2.0


@functools.cache
def learn_frames() -> None:
    def probe(marker: object) -> bool:
        return _native.learn_frame_layout(sys._getframe(), itself[0], marker)

    itself = [probe]
    if not probe(object()):
        raise ImportError("jitpad does not know this Python's frames")


class Sampler:
    def __init__(self, take: Callable[[FrameType | None, list[FunctionType]], None]) -> None:
        """`take` gets the main thread's frame, and the functions that were running when the sample was due."""
        self._take = take
        self._has_thread = False
        self._sampled = _thread.allocate_lock()
        self._began = perf_counter()
        self._cost = 0.0
        os.register_at_fork(after_in_child=self._after_fork)

    def start(self) -> None:
        """Also makes the samples frequent again."""
        self._began = perf_counter()
        if not self._has_thread:
            learn_frames()
            self._has_thread = True
            # A thread of `threading` would show in the program's own counts.
            company.own_threads.add(_thread.start_new_thread(self._keep_time, ()))

    def _after_fork(self) -> None:
        had_thread, self._has_thread, self._sampled = self._has_thread, False, _thread.allocate_lock()
        company.own_threads.clear()
        company.look_again()
        if had_thread:
            self.start()

    def _keep_time(self) -> None:
        self._sampled.acquire()
        while True:
            age = perf_counter() - self._began
            sleep(max(min(age / 8, max(_MAX_INTERVAL, self._cost / _SHARE), 5 * _MAX_INTERVAL), MIN_INTERVAL))
            _native.call_soon(functools.partial(self._sample, _native.main_threads_functions()))
            asked = perf_counter()
            while not self._sampled.acquire(timeout=OUTPUT_SECONDS):
                if _native.is_busy():
                    held.release_early()
                    held.flush()
                elif perf_counter() > asked + _IDLE_SECONDS:
                    _native.tidy()
                    self._sampled.acquire()
                    break

    def _sample(self, functions: list[FunctionType]) -> None:
        try:
            began = perf_counter()
            self._take(sys._getframe().f_back, functions)
            # One dear sample, such as that which makes a hook, must not thin out the next.
            self._cost = min(perf_counter() - began, 2 * self._cost + _SHARE * MIN_INTERVAL)
        except RecursionError:
            # The program is near its own limit, and must not fail for the sample's frames.
            pass
        finally:
            if self._sampled.locked():
                self._sampled.release()
