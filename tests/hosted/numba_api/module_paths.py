import importlib
import os
import typing

import numba
import numba.core.caching
import numba.experimental.jitclass.base
import numpy as np
from numba.core import serialize
from numba.core.ccallback import CFunc
from numba.core.decorators import njit
from numba.core.types.misc import NoneType
from numba.core.typing import Signature, signature
from numba.core.typing.typeof import typeof
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.experimental import jitclass
from numba.misc import special
from numba.np.numpy_support import as_dtype, carray
from numba.np.ufunc import parallel
from numba.np.unsafe.ndarray import to_fixed_tuple
from numba.typed.typeddict import Dict
from numba.typed.typedlist import List
from numba.types import WrapperAddressProtocol

print(all(map(callable, [serialize.dumps, tuple_setitem, to_fixed_tuple, WrapperAddressProtocol, jitclass])))
print(njit is numba.njit, List is numba.typed.List, carray is numba.carray, isinstance(typeof(None), NoneType))
declared = signature(numba.float64, numba.int64)
print(isinstance(declared, Signature), isinstance(numba.cfunc(declared)(lambda x: x), CFunc), as_dtype(numba.int8))


class Cache(numba.core.caching.FunctionCache):
    """A library's subclass of an internal class, which it does not use."""


@njit(parallel=True)
def total(a: np.ndarray, items: List[int], names: Dict[str, int] | None) -> typing.Optional[List]:  # noqa: UP045
    s = 0.0
    for i in special.prange(len(a)):
        s += a[i]
    return s + len(items) + (parallel.get_num_threads() > 0)


print(
    total(np.ones(4), List([1]), None), isinstance(List([1]), List), isinstance([1], List), isinstance(List([1]), Dict)
)
print(typing.get_origin(List[int]) is List, typing.get_args(Dict[str, int]))

for path in ["numba.numpy_support", "numba.targets.imputils", "numba.serialize", "numba.core.nothing"]:
    try:
        importlib.import_module(path)
    except ModuleNotFoundError as error:
        print(error)
print(hasattr(numba.core, "nothing"), hasattr(numba.types, "nothing"), hasattr(numba.config, "NOTHING"))

config = numba.config
print(
    config.NUMBA_DEFAULT_NUM_THREADS == len(os.sched_getaffinity(0)),
    config.NUMBA_NUM_THREADS == numba.get_num_threads(),
)
print(config.CACHE_DIR == os.environ.get("NUMBA_CACHE_DIR", ""), bool(config.ENABLE_CUDASIM), config.BOUNDSCHECK)
print(config.MACHINE_BITS, config.IS_32BITS, config.DEBUG)
