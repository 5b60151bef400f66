# NumPy 2's promotion of scalars, in which Python's are weak. The warnings that NumPy adds go to stderr.
import numpy as np


def arithmetic(a, b):
    print(repr(a), repr(b), (a + b, a * b, a / b, a // b, a % b, a < b, a == b))


def bits(a, b):
    arithmetic(a, b)
    print((a - b, a & b, a | b, a ^ b, a << b, a >> b, -a, ~a))


bits(np.int8(-100), np.int8(3))
bits(np.int8(-128), np.int8(-1))
bits(np.uint8(200), np.uint8(0))
bits(np.uint8(200), np.int8(-7))
bits(np.uint16(60000), np.int32(40))
bits(np.uint32(4000000000), np.int8(9))
bits(np.uint64(2**62), np.uint8(3))
bits(np.int16(300), 127)
bits(5, np.uint8(7))
bits(np.int32(7), True)
arithmetic(np.uint64(2**62), np.int64(-3))
arithmetic(np.bool_(True), np.bool_(True))
arithmetic(np.bool_(True), 3)
arithmetic(np.bool_(False), 0.5)
arithmetic(np.float32(0.1), 0.3)
arithmetic(np.float32(0.1), 3)
arithmetic(np.float32(0.1), np.int16(3))
arithmetic(np.float32(0.1), np.int32(3))
arithmetic(np.float32(-7.5), np.float64(0.0))
arithmetic(np.int8(3), 0.25)
print(np.uint8(3) < -1, np.int8(3) == 1000, np.int64(-1) < np.uint64(1), np.int8(3) ** 5, repr(np.float32(2) ** 0.5))
try:
    print(np.uint8(1) + 300)
except OverflowError as error:
    print(error)
store = np.zeros(1, dtype=np.uint8)
try:
    store[0] = 300
except OverflowError as error:
    print(error)
store[0] = 2.9
print(store, np.int8(np.int64(200)), np.int32(-2.9), np.float32(16777217), repr(np.bool_(2)))
