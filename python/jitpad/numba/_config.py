"""`numba.config`. The library defines the settings that compiled code can read too."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar

from jitpad import _proxy
from jitpad._errors import UnsupportedError

# The settings of warnings that are never given here, of allocation in kernels, which is always refused, of the library
# for threads, and of the cache and the colours of errors, which only the real Numba has.
_IDLE = """CUDA_LOW_OCCUPANCY_WARNINGS CUDA_WARN_ON_IMPLICIT_COPY DISABLE_PERFORMANCE_WARNINGS CUDA_ENABLE_NRT
    THREADING_LAYER THREADING_LAYER_PRIORITY CACHE_DIR COLOR_SCHEME""".split()
_HONOURED = ("DISABLE_JIT", "LLVM_PASS_TIMINGS")
# Numba's switches for what jitpad never does.
_OFF = """ANNOTATE CUDA_DEBUGINFO_DEFAULT DEBUG DEBUG_ARRAY_OPT DEBUG_CACHE DEBUG_FRONTEND DEBUG_JIT DEBUG_NRT
    DEBUG_TYPEINFER DEBUGINFO_DEFAULT DEVELOPER_MODE DISABLE_CUDA DUMP_ASSEMBLY DUMP_BYTECODE DUMP_CFG DUMP_FUNC_OPT
    DUMP_IR DUMP_LLVM DUMP_OPTIMIZED DUMP_SSA ENABLE_PROFILING FULL_TRACEBACKS JIT_COVERAGE NRT_STATS
    PARALLEL_DIAGNOSTICS TRACE""".split()

# What the program has set, which the real Numba is told before it takes over.
assigned: dict[str, object] = {}


def _fix_thread_count(count: object) -> object:
    """Returns the runtime's number of threads. It reads that from the environment once, when it first needs it."""
    before = os.environ.get("NUMBA_NUM_THREADS")
    os.environ["NUMBA_NUM_THREADS"] = str(count)
    try:
        return _proxy.attribute(_proxy.library("numba.config"), "NUMBA_NUM_THREADS")
    finally:
        del os.environ["NUMBA_NUM_THREADS"]
        os.environ.update({} if before is None else {"NUMBA_NUM_THREADS": before})


class Config(ModuleType):
    # Given the assigning namespace and a setting's name, it lets the real Numba take over, and says whether that has.
    hand_over: ClassVar[Callable[[dict[str, Any], str], bool]]

    def __setattr__(self, name: str, value: object) -> None:
        if name == "NUMBA_NUM_THREADS" and _fix_thread_count(value) != value:
            raise UnsupportedError(f"numba.config.{name} is already fixed; set it in the environment")
        if name in (*_IDLE, *_HONOURED, "NUMBA_NUM_THREADS"):
            assigned[name] = value
        elif not name.startswith("__") and getattr(self, name, ...) != value:
            assigned[name] = value
            if not Config.hand_over(sys._getframe(1).f_globals, name):
                del assigned[name]
                raise UnsupportedError(f"setting numba.config.{name} is not supported")
        super().__setattr__(name, value)


module: Any = sys.modules.setdefault("jitpad.numba.config", Config("jitpad.numba.config"))
vars(module).update(
    {name: int(os.environ.get(f"NUMBA_{name}") or 0) for name in _HONOURED} | dict.fromkeys(_OFF, 0),
    CACHE_DIR=os.environ.get("NUMBA_CACHE_DIR", ""),
    NUMBA_DEFAULT_NUM_THREADS=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
    # `None` leaves it to each function's options.
    BOUNDSCHECK=None,
    OPT=3,
    LOOP_VECTORIZE=1,
    USING_SVML=False,
    IS_WIN32=sys.platform == "win32",
    IS_OSX=sys.platform == "darwin",
    IS_32BITS=sys.maxsize < 2**32,
    MACHINE_BITS=sys.maxsize.bit_length() + 1,
    PYVERSION=sys.version_info[:2],
)
