"""A new type, built step by step as in a notebook. Each `# %%` starts a cell."""

import numba
import numpy as np
from numba import float64, njit, prange, types, vectorize
from numba.core.errors import TypingError
from numba.experimental import jitclass
from numba.extending import overload, overload_method, register_jitable


def clamp(x): ...


@register_jitable
def at_least_zero(x):
    return max(x, 0)


@overload(clamp)
def _(x):
    if isinstance(x, types.Number):
        return lambda x: min(at_least_zero(x), 1)


@overload_method(types.Array, "head")
def _(a):
    return lambda a: a[0]


@njit("int64(int64)")
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


@njit(parallel=True)
def total(a):
    s = 0.0
    for i in prange(len(a)):
        s += clamp(a[i])
    return s


node_type = numba.deferred_type()
spec = [("value", float64), ("next", numba.optional(node_type))]


@jitclass(spec)
class Node:
    def __init__(self, value, next):
        self.value, self.next = value, next


node_type.define(Node.class_type.instance_type)
twice = vectorize([float64(float64)])(lambda x: 2 * x)
widths = [njit(lambda interval: interval.hi - interval.lo)]
settings = same_settings = {}


def hot(n):
    s = 0
    for i in range(n):
        s += i % 1_000_003
    return s


print(factorial(5), total(np.array([-1, 0.5, 2])), Node(1, None).value, twice(2), hot(2_000_000), hot(2_000_000))


# %%
class Interval:
    def __init__(self, lo, hi):
        self.lo, self.hi = lo, hi


class IntervalType(types.Type):
    bound = types.float64

    def __init__(self):
        super().__init__(name="Interval")


interval_type = IntervalType()

# %%
from numba.core import cgutils  # noqa: E402
from numba.extending import NativeValue, lower_builtin, models, type_callable, typeof_impl  # noqa: E402

typeof_impl.register(Interval)(lambda value, context: interval_type)
type_callable(Interval)(lambda context: lambda lo, hi: interval_type)


@numba.extending.register_model(IntervalType)
class IntervalModel(models.StructModel):
    def __init__(self, manager, kind):
        super().__init__(manager, kind, [("lo", kind.bound), ("hi", kind.bound)])


for name in ("lo", "hi"):
    numba.extending.make_attribute_wrapper(IntervalType, name, name)


@lower_builtin(Interval, types.Float, types.Float)
def _(context, builder, signature, args):
    interval = cgutils.create_struct_proxy(signature.return_type)(context, builder)
    interval.lo, interval.hi = args
    return interval._getvalue()


@numba.extending.unbox(IntervalType)
def _(kind, value, c):
    interval = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    for name in ("lo", "hi"):
        bound = c.pyapi.object_getattr_string(value, name)
        setattr(interval, name, c.pyapi.float_as_double(bound))
        c.pyapi.decref(bound)
    return NativeValue(interval._getvalue())


@njit(float64(interval_type, float64[:]))
def mix(interval, a):
    return Interval(clamp(interval.lo), 2.0).lo + factorial(3) + a.head() + Node(twice(4.0), None).value


print(numba.typeof(Interval(0.0, 1.0)), mix(Interval(7.0, 8.0), np.ones(1)), widths[0](Interval(1.0, 3.5)))
print(njit(hot)(10), settings is same_settings, Node(1, Node(2, None)).next.value, numba.typeof(1.0) == spec[0][1])
try:
    njit(lambda: Interval(0.0, 1.0).middle)()
except TypingError as error:
    print(type(error).__name__, TypingError.__name__)
