"""The Python functions that the Rust extension module calls by name."""

import gc
import struct
import sys
from typing import Any

from jitpad import _native
from jitpad._classes import ABSENT, describe_class, has_virtual_subclasses
from jitpad._errors import exception
from jitpad._identity import describe, identify
from jitpad._objmode import definition, run_block
from jitpad._output import can_hold_output, display, held, write, writer_kind
from jitpad._proxy import proxy_class
from jitpad._stand_ins import original_of, stand_in
from jitpad._structures import record_as_array, structured_dtype

__all__ = [
    "can_hold_output",
    "definition",
    "describe",
    "describe_class",
    "display",
    "exception",
    "has_virtual_subclasses",
    "identify",
    "original_of",
    "proxy_class",
    "record_as_array",
    "run_block",
    "stand_in",
    "structured_dtype",
    "write",
    "writer_kind",
]

defer_writes = held.defer

# A Mersenne Twister's state: its words, its position in them, and any cached normal deviate.
Twister = tuple[bytes, int, float | None]
_WORDS = struct.Struct("624I")


def absent() -> object:
    return ABSENT


def namespace_of(cls: type) -> object:
    """The dict behind a class's `__dict__`, which is only a view of it."""
    return gc.get_referents(vars(cls))[0]


def numba_type(name: str, arguments: Any) -> object:
    from jitpad.numba import _engine_types

    return _engine_types.from_engine(name, arguments)


def thread_count() -> int:
    return int(sys.modules["jitpad.numba"].get_num_threads())


def jitclass_instance(module: str, value: _native.Proxy) -> object:
    kind = vars(sys.modules[module])["<type>"]
    if kind._python_class is None:
        raise TypeError(f"a {type(kind).__name__} cannot go to Python without structref.define_boxing")
    return _native.Proxy.__new__(kind._python_class, value)


def random_state() -> Twister:
    import random

    _, words, spare = random.getstate()
    return _WORDS.pack(*words[:-1]), words[-1], spare


def set_random_state(words: bytes, position: int, spare: float | None) -> None:
    import random

    random.setstate((3, (*_WORDS.unpack(words), position), spare))


def numpy_random_state() -> Twister:
    import numpy as np

    state: Any = np.random.get_state(legacy=False)
    if state["bit_generator"] != "MT19937":
        raise ValueError(f"np.random draws from a {state['bit_generator']}, which native code lacks")
    return state["state"]["key"].tobytes(), state["state"]["pos"], state["gauss"] if state["has_gauss"] else None


def set_numpy_random_state(words: bytes, position: int, spare: float | None) -> None:
    import numpy as np

    # NumPy reads a list many times faster than an array.
    key: Any = list(_WORDS.unpack(words))
    np.random.set_state(("MT19937", key, position, spare is not None, spare or 0.0))


def generator_state(generator: Any) -> tuple[object, int, int, int | None]:
    import numpy as np

    if type(generator) is not np.random.Generator or type(generator.bit_generator) is not np.random.PCG64:
        raise TypeError("this is not a Generator on a PCG64")
    state = generator.bit_generator.state
    spare = state["uinteger"] if state["has_uint32"] else None
    return generator.bit_generator, state["state"]["state"], state["state"]["inc"], spare


def set_generator_state(source: Any, state: int, increment: int, spare: int | None) -> None:
    spare_fields = {"has_uint32": int(spare is not None), "uinteger": spare or 0}
    source.state = {"bit_generator": "PCG64", "state": {"state": state, "inc": increment}, **spare_fields}


def reported_float_error(errors: list[str]) -> str | None:
    """The first of these floating-point errors that NumPy would not ignore."""
    actions = sys.modules["numpy"].geterr()
    return next((error for error in errors if actions[error] != "ignore"), None)


def recursion_room() -> int:
    """How many more nested calls Python's recursion limit allows."""
    room, frame = sys.getrecursionlimit(), sys._getframe()
    while frame.f_back:
        room, frame = room - 1, frame.f_back
    return max(room, 0)


def defaults_to_utf8() -> bool:
    import locale

    return bool(sys.flags.utf8_mode) or locale.getencoding().lower() == "utf-8"


def system_exit(status: str, is_text: bool) -> SystemExit:
    """The exception for a status that is a string, or the printed form of an int. An empty one stands for none."""
    if is_text:
        return SystemExit(status) if status else SystemExit()
    return SystemExit(status == "True" if status.isalpha() else int(status))
