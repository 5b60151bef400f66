# Classical ciphers, checksums and toy RSA.
import math
import string
from functools import partial, reduce
from itertools import cycle

MASK = (1 << 64) - 1


def vigenere(text, key, sign=1):
    letters, shifts = string.ascii_uppercase, cycle(key)
    return "".join(
        letters[(letters.find(c) + sign * letters.find(next(shifts))) % 26] if c in letters else c for c in text.upper()
    )


def crc32(text):
    crc = 0xFFFFFFFF
    for ch in text:
        crc ^= ord(ch)
        for _ in range(8):
            crc = crc >> 1 ^ (0xEDB88320 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def xorshift(x):
    x ^= (x << 13) & 0xFFFFFFFF
    x ^= x >> 17
    return x ^ (x << 5) & 0xFFFFFFFF


def luhn(number):
    digits = [int(d) for d in number if d.isdigit()][::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


decode = partial(vigenere, key="LEMON", sign=-1)
secret = vigenere("Attack at dawn!", "LEMON")
print(secret, decode(secret), decode(secret, key="A"))
print(f"{crc32('hello world'):#010x}", reduce(lambda x, _: xorshift(x), range(5), 1), MASK, MASK >> 60, 2**64 // 3)
print(luhn("4539 1488 0343 6467"), luhn("1234"))
p, q, e = 61_403, 52_289, 65_537
d = pow(e, -1, math.lcm(p - 1, q - 1))
sealed = [pow(ord(c), e, p * q) for c in "hi✓"]
print(sealed, "".join(chr(pow(c, d, p * q)) for c in sealed), d.bit_length())
