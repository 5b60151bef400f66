# Closures, decorators and generators, with the objects that they keep alive.
import numpy as np


def make_counter(step):
    count = 0

    def bump():
        nonlocal count
        count += step
        return count

    return bump


def logged(function):
    def wrapper(*args, **kwargs):
        result = function(*args, **kwargs)
        print("call", args, "->", result)
        return result

    return wrapper


@logged
def scaled(x, factor=2):
    return x * factor


def reader(values):
    def read(i):
        return values[0] if i == 0 else read(i - 1) + values[i]

    return read


def rows(n):
    for i in range(n):
        row = np.full(2, i)
        yield row
        yield row[::-1]


ones, tens = make_counter(1), make_counter(10)
print(ones(), ones(), tens(), ones())
scaled(4)
scaled(1.5, factor=3)
print(reader(np.arange(5))(4))
for row in rows(5):
    print(row)
    if row[0] == 1:
        break
