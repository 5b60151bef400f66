# `bytes`, `bytearray`, `array` and `struct` in small programs. The sweep has each method.
import array
import copy
import struct

flags = bytearray([1]) * 100
flags[:2] = b"\0\0"
for n in range(2, 10):
    if flags[n]:
        flags[n * n :: n] = bytes(len(range(n * n, 100, n)))
print([n for n, is_prime in enumerate(flags) if is_prime], flags.count(1), flags.find(1, 90))

alias, twins = flags, copy.deepcopy([flags, flags])
alias += b"ab"
twins[0].append(7)
print(flags[-3:], alias is flags, twins[1][-1], twins[0] is flags)

message = "na\u00efve \u20ac".encode()
print(message, message.hex(), message.decode(), {message: 1}[bytes(list(message))], message == "x", b"it's\n\x00")
try:
    message.decode("ascii")
except UnicodeDecodeError:
    print("not ASCII")
print(int.from_bytes(message, "little"), (2**70).to_bytes(10, "big"), (-2).to_bytes(2, "little", signed=True))

header = struct.pack(">4sHhd?", b"RIFF", 513, -2, 0.1, True)
tag, size, delta, ratio, flag = struct.unpack(">4sHhd?", header)
print(header, tag, size + delta, ratio, flag, struct.calcsize("bq"), struct.unpack("<Q", b"\xff" * 8))
print(struct.unpack_from("<2f", struct.pack("<x2f", *[0.5, 1 / 3]), 1))

samples = array.array("h", range(-2, 3))
samples.append(300)
samples[0] *= 100
print(samples, samples.tobytes(), array.array("h", samples.tobytes()) == samples, sum(samples), array.array("f", [0.1]))
try:
    samples[1] = 40000
except OverflowError:
    print("too large")
