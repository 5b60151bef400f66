# Functions in typed containers and fields.
import numba
from numba import njit, types, float64
from numba.typed import List, Dict
from numba.experimental import jitclass

kind = types.FunctionType(float64(float64))
SCALE = 3.0


@njit
def inc(x):
    return x + 1


@njit
def scaled(x):
    return x * SCALE


def adder(k):
    @njit
    def add(x):
        return x + k

    return add


@njit
def apply_all(functions, x):
    return [f(x) for f in functions]


functions = List.empty_list(kind)
print(apply_all(functions, 1.0))
functions.append(inc)
print(apply_all(functions, 1.0))
functions.append(scaled)
functions.append(adder(10.0))
functions.append(adder(20.0))
print(apply_all(functions, 1), functions[1](2.0), len(functions))
table = Dict.empty(types.unicode_type, kind)
table["inc"] = inc
table["scaled"] = scaled


@njit
def run(table, name, x):
    return table[name](x)


print(run(table, "scaled", 2.0), run(table, "inc", 2.0))


@jitclass([("f", kind), ("x", float64)])
class Step:
    def __init__(self, f, x):
        self.f = f
        self.x = x

    def go(self):
        self.x = self.f(self.x)
        return self.x


step = Step(inc, 1.0)
print(step.go(), step.go())
step.f = scaled
print(step.go())


@njit
def halve(x):
    return x / 2


@njit
def inside(x):
    own = List.empty_list(kind)
    own.append(inc)
    total = own[0](x)
    own.append(halve)
    return total + own[1](x)


print(inside(4.0))


@njit(float64(kind, float64))
def twice(f, x):
    return f(f(x))


print(twice(inc, 0.0), twice(functions[1], 1.0))
print(numba.typeof(functions))
