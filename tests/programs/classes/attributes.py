# Attributes come and go, class attributes are shared, and descriptors and hooks run in Python's order.
import copy
from functools import cached_property, total_ordering


class Bag:
    kind = "bag"
    count = 0

    def __init__(self, size):
        self.size = size
        self.__secret = size * 2
        type(self).count += 1

    def secret(self):
        return self.__secret

    @property
    def half(self):
        return self.size / 2

    @half.setter
    def half(self, value):
        self.size = value * 2

    @cached_property
    def slow(self):
        print("computing")
        return self.size + 1

    @staticmethod
    def make(size):
        return Bag(size)


a, b = Bag(3), Bag.make(4)
a.extra = [1]
b.kind = "own"
print(a.kind, b.kind, Bag.count, a.secret(), a._Bag__secret, hasattr(a, "extra"), hasattr(b, "extra"))
a.half = 2.5
print(a.size, b.size, a.slow, a.slow, getattr(b, "missing", None))
a.extra.append("text")
print(a.extra)
del b.kind
print(b.kind)
try:
    print(b.extra)
except AttributeError as error:
    print(error)

c, d = copy.copy(a), copy.deepcopy(a)
c.extra.append(None)
print(a.extra, d.extra, c is a, c.size)


class Slim:
    __slots__ = ("x",)


slim = Slim()
slim.x = 1
try:
    slim.y = 2
except AttributeError as error:
    print(error)


class Positive:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return instance.stored

    def __set__(self, instance, value):
        if value <= 0:
            raise ValueError(f"{self.name} must be positive")
        instance.stored = value


class Logged:
    level = Positive()

    def __setattr__(self, name, value):
        print("set", name)
        super().__setattr__(name, value)

    def __getattr__(self, name):
        return name.upper()


logged = Logged()
logged.level = 3
print(logged.level, logged.other)
try:
    logged.level = 0
except ValueError as error:
    print(error)


@total_ordering
class Version:
    def __init__(self, number):
        self.number = number

    def __eq__(self, other):
        return self.number == other.number if isinstance(other, Version) else NotImplemented

    def __lt__(self, other):
        return self.number < other.number


print(Version(1) >= Version(2), Version(1) != 1, Version(2) > Version(1))
try:
    hash(Version(1))
except TypeError as error:
    print(error)
