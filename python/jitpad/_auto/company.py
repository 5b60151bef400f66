"""What the program's other threads are doing, which decides what a transaction may do."""

import _thread
import gc
import os
import sys
import threading

from jitpad._native import Company

# Their threads serve the notebook, and never touch the user's values.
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
# A number of threads that was found to have none of the user's.
_count_when_alone = -1


def company() -> Company:
    global _count_when_alone
    if (count := _thread._count()) == _count_when_alone:
        return Company.Alone
    services = {thread.ident for thread in threading.enumerate() if _is_service(thread)}
    others = [
        place for ident, place in _places().items() if ident not in {_thread.get_ident(), *services, *own_threads}
    ]
    if not others:
        _count_when_alone = count
        return Company.Alone
    return Company.Waiting if _WAITING.issuperset(others) else Company.Working


def look_again() -> None:
    """A service's thread may have ended as one of the user's began."""
    global _count_when_alone
    _count_when_alone = -1


def _is_service(thread: threading.Thread) -> bool:
    modules = type(thread).__module__, getattr(getattr(thread, "_target", None), "__module__", None) or ""
    return thread.name == "IOPub" or any(module.startswith(_SERVICES) for module in modules)


def _places() -> dict[int, tuple[str, str]]:
    """The file and the function in which each thread is."""
    # Python 3.11 deadlocks if it collects garbage while it lists the threads.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        codes = {ident: frame.f_code for ident, frame in sys._current_frames().items()}
    finally:
        if was_enabled:
            gc.enable()
    return {ident: (os.path.basename(code.co_filename), code.co_name) for ident, code in codes.items()}
