import functools
import sys
import time
import timeit
import warnings
from collections import abc
from typing import TYPE_CHECKING, DefaultDict, Deque, Final, FrozenSet, NoReturn, TypeAlias, TypeVar, cast

import numpy as np

T = TypeVar("T")
Row: TypeAlias = list[int]
LIMIT: Final = 3


def first(items: abc.Sequence[T], seen: abc.Mapping[abc.Hashable, abc.Iterable[T]]) -> T:
    return items[0]


def fail(queue: Deque[int], counts: DefaultDict[str, int], keys: FrozenSet[int]) -> NoReturn:
    raise ValueError


print(first([4, 5], {}), cast(int, LIMIT), TYPE_CHECKING)

sys.setrecursionlimit(2000)
sys.stdout.writelines(["a", "b\n"])
print(sys.maxunicode, sys.float_info.epsilon, sys.float_info.mant_dig, isinstance(sys.argv, list))

before = time.monotonic_ns(), time.perf_counter_ns(), timeit.default_timer()
time.sleep(0.002)
print(time.monotonic_ns() - before[0] >= 2_000_000, time.perf_counter_ns() - before[1] >= 2_000_000)
print(timeit.default_timer() > before[2], abs(time.time_ns() / 1e9 - time.time()) < 60)

with warnings.catch_warnings():
    warnings.filterwarnings("ignore")
    np.seterr(divide="ignore")
    print(np.ones(1) / 0)

cached = functools.cache(abs)
print(cached(-1), cached(-1), cached.cache_info())
