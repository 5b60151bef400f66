# Where Python's int would outgrow 64 bits, jitpad raises. Python itself prints the numbers, so the answer is jitpad's.
BIG = 9223372036854775807
SMALL = -BIG - 1


def attempt(operation, a, b):
    try:
        print(operation(a, b))
    except OverflowError:
        print("overflow")


attempt(lambda a, b: a + b, BIG, 0)
attempt(lambda a, b: a + b, BIG, BIG)
attempt(lambda a, b: a - b, SMALL, 1)
attempt(lambda a, b: a * b, 2**32, 2**32)
attempt(lambda a, b: a // b, SMALL, -1)
attempt(lambda a, b: a << b, 3, 63)
attempt(lambda a, b: a << b, 1, 64)
attempt(lambda a, b: a**b, 3, 41)
attempt(lambda a, _: -a, SMALL, 0)
attempt(lambda a, _: abs(a), SMALL, 0)
attempt(lambda a, _: int(a), 1e30, 0)
