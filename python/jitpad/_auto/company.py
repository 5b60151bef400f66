"""Checks what the program's other threads are doing, since that limits what a transaction may do."""

import _thread
import gc
import os
import sys
import threading
from types import FrameType

from jitpad._native import Company

# Threads from these modules serve the notebook, and never touch the user's values.
_SERVICES = ("IPython", "ipykernel", "debugpy", "pydevd", "_pydev", "tqdm", "zmq.utils.garbage")
_WAITING = {
    ("threading.py", "wait"),
    ("threading.py", "join"),
    ("threading.py", "_wait_for_tstate_lock"),
    ("selectors.py", "select"),
    ("thread.py", "_worker"),
    ("pool.py", "worker"),
    ("pool.py", "_handle_tasks"),
    ("connection.py", "_recv"),
}

own_threads: set[int] = set()
# The thread count when no user thread was last found. While the count stays the same, the check is skipped.
_count_when_alone = -1


def company() -> Company:
    global _count_when_alone
    if (count := _thread._count()) == _count_when_alone:
        return Company.Alone
    services = {thread.ident for thread in threading.enumerate() if _is_service(thread)}
    others = [
        place
        for ident, place in _thread_locations().items()
        if ident not in {_thread.get_ident(), *services, *own_threads}
    ]
    if not others:
        _count_when_alone = count
        return Company.Alone
    return Company.Waiting if _WAITING.issuperset(others) else Company.Working


def invalidate_cache() -> None:
    """Forces a fresh check. The count can stay the same when a service thread ends and a user thread starts."""
    global _count_when_alone
    _count_when_alone = -1


def _is_service(thread: threading.Thread) -> bool:
    modules = type(thread).__module__, getattr(getattr(thread, "_target", None), "__module__", None) or ""
    return thread.name == "IOPub" or any(module.startswith(_SERVICES) for module in modules)


def _thread_locations() -> dict[int, tuple[str, str]]:
    """Maps each thread to the file and function that it is executing."""
    return {ident: (os.path.basename(it.f_code.co_filename), it.f_code.co_name) for ident, it in frames().items()}


def frames() -> dict[int, FrameType]:
    """Maps each thread to its innermost frame."""
    # Python 3.11 deadlocks if it collects garbage while it lists the threads.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return sys._current_frames()
    finally:
        if was_enabled:
            gc.enable()
