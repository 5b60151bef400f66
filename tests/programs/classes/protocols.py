# Special methods, through the builtins and the syntax that call them.
import heapq
from abc import ABC, abstractmethod


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        if self.left == 0:
            raise StopIteration
        self.left -= 1
        return self.left


class Squares:
    def __len__(self):
        return 4

    def __getitem__(self, index):
        if index >= 4:
            raise IndexError(index)
        return index * index


class Money:
    def __init__(self, cents):
        self.cents = cents

    def __add__(self, other):
        return Money(self.cents + other.cents) if isinstance(other, Money) else NotImplemented

    def __radd__(self, other):
        return self if other == 0 else NotImplemented

    def __iadd__(self, other):
        self.cents += other.cents
        return self

    def __neg__(self):
        return Money(-self.cents)

    def __bool__(self):
        return self.cents != 0

    def __lt__(self, other):
        return self.cents < other.cents

    def __eq__(self, other):
        return self.cents == other.cents

    def __hash__(self):
        return hash(self.cents)

    def __float__(self):
        return self.cents / 100

    def __format__(self, spec):
        return f"${float(self):{spec or '.2f'}}"

    def __repr__(self):
        return f"Money({self.cents})"

    def __call__(self, times):
        return Money(self.cents * times)


print(list(Countdown(3)), list(zip(Countdown(2), "ab")), next(Countdown(0), "done"), sum(Squares()))
print(list(reversed(Squares())), 9 in Squares(), len(Squares()), [*enumerate(Squares())])
purse = [Money(250), Money(5), Money(99)]
print(sum(purse), sorted(purse), max(purse), f"{purse[0]} {purse[1]:.1f}", bool(Money(0)), -purse[2](2))
heapq.heapify(purse)
first = alias = heapq.heappop(purse)
first += Money(1)
print(alias, {Money(1): "a", Money(1): "b"}, purse.index(Money(250)))
try:
    Money(1) + 1
except TypeError as error:
    print(error)


class Shape(ABC):
    @abstractmethod
    def area(self): ...

    def describe(self):
        return f"{type(self).__name__} of {self.area()}"


class Named:
    def describe(self):
        return "a " + super().describe()


class Box(Named, Shape):
    __match_args__ = ("side",)

    def __init__(self, side):
        self.side = side

    def area(self):
        return self.side**2


try:
    Shape()
except TypeError as error:
    print(error)
print(Box(2).describe(), issubclass(Box, Shape), isinstance(Box(1), (int, Named)), Box)
for subject in (Box(1), Box(5), 7):
    match subject:
        case Box(side=1):
            print("unit")
        case Box(side):
            print("side", side)
        case int(number):
            print("number", number)
