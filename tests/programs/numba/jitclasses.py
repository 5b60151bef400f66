# @jitclass: typed fields, methods, properties, operators, nesting and aliases.
import numpy as np
from numba import float32, float64, int32, njit, optional, types
from numba.experimental import jitclass
from numba.typed import List


@jitclass([("x", float64), ("y", float64)])
class Point:
    def __init__(self, x, y=0.0):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def __eq__(self, other):
        return self.x == other.x and self.y == other.y

    @property
    def size(self):
        return np.hypot(self.x, self.y)

    @size.setter
    def size(self, wanted):
        factor = wanted / self.size
        self.x *= factor
        self.y *= factor

    @staticmethod
    def dimensions():
        return 2


@jitclass({"_count": int32, "values": float32[::1], "best": optional(float64), "at": Point.class_type.instance_type})
class Bag:
    def __init__(self, n):
        self._count = 2**32 + n
        self.values = np.zeros(n, np.float32)
        self.best = None
        self.at = Point(0, 0)

    def __len__(self):
        return self._count

    def __getitem__(self, i):
        return self.values[i]

    def __setitem__(self, i, value):
        self.values[i] = value
        if self.best is None or value > self.best:
            self.best = value


@jitclass([("items", types.ListType(float64)), ("name", types.string)])
class Log:
    def __init__(self, name):
        self.items = List.empty_list(float64)
        self.name = name

    def add(self, x):
        self.items.append(x)
        return self


@njit
def walk(bag, steps):
    for i in range(steps):
        bag.at += Point(1, i)
        bag[i % len(bag)] = i / 4
    return bag


@njit
def corners(n):
    return [Point(i, -i) for i in range(n)]


p = Point(3, 4)
print(p.x, p.size, (p + p).y, p == Point(3.0, 4.0), p != Point(1), Point.dimensions(), isinstance(p, Point))
p.size = 10
p.y += 1
print(p.x, p.y)
bag = Bag(3)
print(len(bag), bag.best, bool(bag), bool(Bag(0)), isinstance(bag, Point))
same = walk(bag, 5)
same.at.x = -1
bag.values[2] = 9
print(bag.values, bag.best, bag.at.x, bag.at.y, same[2], bag._count)
print([it.y for it in corners(3)])
log = Log("log").add(1).add(2.5)
print(log.name, list(log.items))
