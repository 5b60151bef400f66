# Python's own rules for bool, int and float, on values at the edges.
BIG = 9223372036854775807
INTS = (0, 1, -1, 7, -7, 2**53 + 1, BIG, -BIG - 1)
FLOATS = (0.0, -0.0, 2.5, -7.5, 2.0**53, 2.0**63, 1e308, float("inf"), float("nan"))


def attempt(operation, a, b):
    try:
        print(operation(a, b), end=" ")
    except ZeroDivisionError:
        print("zero", end=" ")


def row(a, b):
    print(a, b, a < b, a == b, a >= b, end=" | ")
    attempt(lambda x, y: x / y, a, b)
    attempt(lambda x, y: x % y, a, b)
    if a != -BIG - 1 or b != -1:
        attempt(lambda x, y: x // y, a, b)
    print()


for a in INTS:
    for b in INTS:
        row(a, b)
        print(a & b, a | b, a ^ b, ~a, a >> (b & 127))
    for x in FLOATS:
        row(a, x)
for x in FLOATS:
    for y in FLOATS:
        row(x, y)
print(True + True, True * 2.5, -True, ~False, True & False, True | 2, True // True, True / 2, True**2, True << 3)
print(2**-2, (-2) ** 63, 0**0, 2.0**-1, 4**0.5, -1 << 63, 0 << 100, 3**39)
print(18446744073709551615, 18446744073709551615 % 1000, 2**62 < 9223372036854775808, 18446744073709551615 >> 60)
