import inspect
import math
import pickle
from unittest import mock


def work(n, /, step=1, *rest, scale=2):
    """Adds up."""
    total = 0.0
    for i in range(0, n, step):
        total += helper(i) * scale + len(rest)
    return total


def helper(i):
    return math.sqrt(i)


for _ in range(20):
    print(work(20_000), work(100, 2, "a", "b", scale=3))
print(inspect.signature(work), work.__doc__, inspect.getsource(work).count("\n"), type(work).__name__)
print(pickle.loads(pickle.dumps(work)) is work, work.__code__.co_argcount)

with mock.patch("math.sqrt", return_value=1.0) as patched:
    print(work(50), patched.call_count)
with mock.patch(f"{__name__}.helper", lambda i: 2):
    print(work(50))
math.sqrt, original = math.cos, math.sqrt
print(work(20_000))
math.sqrt = original
work.__defaults__, work.__kwdefaults__ = (5,), {"scale": 0.5}
print(work(20_000))
len = lambda items: 10
print(work(20_000))
del len


def helper(i):
    return -i


print(work(20_000))
helper.__code__ = (lambda i: 1).__code__
print(work(20_000))


def counter():
    count = 0

    def advance(n):
        nonlocal count
        for i in range(n):
            count += i % 2
        return count

    return advance


advance = counter()
print([advance(50_000) for _ in range(8)])


def adder(k):
    def add(n):
        total = 0
        for i in range(n):
            total += k
        return total

    return add


print([adder(k)(100_000) for k in (1, 2, 0.5, True, 2**62)])


def echo(value, n):
    for _ in range(n):
        pass
    return value


class Number(int):
    pass


for value in (1, True, 1.0, -0.0, "text", (1, [2]), None, Number(3), 2**63, b"b", range(3), 1j, float("nan"), helper):
    result = echo(value, 200_000)
    print(type(result).__name__, repr(result) == repr(value))


def squares(n):
    for i in range(n):
        yield i * i


def consume(n):
    return sum(squares(n))


print([consume(50_000) for _ in range(6)])


def foreign(a, b, n):
    count = 0
    for _ in range(n):
        count += (1 if a else 2) + (a is Number) + isinstance(a, int)
    for _ in range(n):
        count += a == b
    for _ in range(n):
        a, b = b, a
    return count, a


def with_default(n, empty=Number(0), large=2**70):
    count = 0
    for _ in range(n):
        count += 1 if empty else 2
        count += isinstance(large, int)
    return count


def calling(n):
    return with_default(n)


print(foreign(Number(0), Number(1), 100_001), foreign(2**70, 2**71, 100_001), [calling(100_000) for _ in range(4)])


def unbound(n):
    for i in range(n):
        if i == n - 1:
            copy = missing
    missing = 0


try:
    unbound(400_000)
except UnboundLocalError as error:
    print(error)
