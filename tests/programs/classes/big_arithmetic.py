# Big ints: each operator and conversion, and statements that are undone and run again when an int overflows.
import functools
import itertools
import math
import operator
import random

VALUES = [0, 1, -1, 7, -(2**63), 2**63 - 1, 2**63, 2**64, -(2**64) - 3, 3**90, -(7**55)]
digest = 0
for a in VALUES:
    for b in VALUES:
        results = [a + b, a - b, a * b, a & b, a | b, a ^ b, -a, ~a, abs(b), a << 70, b >> 3, a**3]
        if b:
            results += [a // b, a % b, *divmod(b, 1000), pow(a, 5, b)]
        digest = hash((digest, hash(a / b) if b else 0, a < b, a == b, a >= 2.0**63, *map(hash, results)))
print(digest)

big = 3**90
print(f"{big:,} {-big:#x} {big:.3e} {big:>50}|", "%d" % big, bin(big)[:20], big.bit_length(), isinstance(big, int))
print(float(big), big * 0.5, 1 / big, 10**400 / 10**399, 1 / 10**320, int(1e30), round(2.5e19), type(big))
print(int("123456789012345678901234567890"), int("-ff" * 1 + "0" * 20, 16), math.log10(10**400), math.gcd(big, 6**50))
print(math.lcm(*range(1, 60)), functools.reduce(operator.mul, range(1, 30)), sum([2**62] * 4), math.perm(30))
print(list(itertools.accumulate([2**62] * 3)), sorted({big, 2**64, 5, 2.0**64}), pow(big, -1, 2**89 - 1))
for bad in (lambda: float(10**400), lambda: big // 0, lambda: big << -1, lambda: str(10**5000), lambda: 10**400 / 3):
    try:
        print(bad())
    except (OverflowError, ZeroDivisionError, ValueError) as error:
        print(error)


class Tally:
    def __init__(self):
        self.terms = [1]
        self.calls = 0


def step(tally, factor):
    tally.calls += 1
    tally.terms.append(tally.terms[-1] * factor)


tally = Tally()
random.seed(3)
for at in range(6):
    step(tally, random.randrange(10**6))
    print(at, tally.terms[-1])
print(tally.calls, len(tally.terms), random.getrandbits(100))


def modular(count, modulus):
    x = y = 3
    for k in range(count):
        x = (x * x + k) % modulus
        y = y * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
    return x, y, x * y % -1009, (x * x + 0.5) % 3


print(modular(100, 2**61 - 1))
