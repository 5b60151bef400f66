# Integrates an orbit with functions that are passed around, decorated and counted.
import cmath
import functools
import math

calls = {}


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        calls[function.__name__] = calls.get(function.__name__, 0) + 1
        return function(*args, **kwargs)

    return wrapper


@counted
def gravity(position, mass=1.0):
    return -mass * position / abs(position) ** 3


def euler(z, v, dt):
    return z + v * dt, v + gravity(z) * dt


def leapfrog(z, v, dt):
    v += gravity(z, mass=1.0) * dt / 2
    z += v * dt
    return z, v + gravity(z) * dt / 2


def averager():
    total = count = 0

    def add(value):
        nonlocal total, count
        total += value
        count += 1
        return total / count

    return add


mean = averager()
print(mean(1))
for method in (euler, leapfrog):
    z, v = 1, 1j
    for _ in range(200):
        z, v = method(z, v, math.tau / 200)
    energy = abs(v) ** 2 / 2 - 1 / abs(z)
    print(f"{method.__name__:>9} {z:.4f} {math.degrees(cmath.phase(z)):8.3f} {energy:.6f} {mean(energy):.4f}")
print(calls, gravity.__name__)
for kind in (int, float, str, complex):
    value = kind("12")
    print(kind.__name__, repr(value * 2), type(value) is kind)
print(cmath.sin(1 + 2j), cmath.atan(0.5j), cmath.acos(2), (1 + 1j) ** 0.5, (-8 + 0j) ** (1 / 3))
