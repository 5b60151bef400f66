import numpy as np


def ring(a, b, n):
    for i in range(n):
        b[i] = a[i - 1] + 2 * a[i - 3]


def mirror(a, b, n):
    for i in range(n):
        b[i] = a[-i - 1]


def clamped(a, b, n):
    for i in range(n):
        b[i] = a[max(i - 2, 0)] + a[min(i + 1, n - 1)] + (100 if i == n - 2 else 0)


def periodic(a, b, n):
    for i in range(n):
        b[i] = a[(i + 2) % n] + 100 * a[(i - 3) % n] + i % (n - 1 + 3 * (n == 1))


def offset(a, b, n):
    for i in range(-2, n):
        b[i] += a[(i + 1) % n] if n > 0 else 1


def scattered(a, b, n):
    for i in range(n):
        b[a[i] - 6] += a[a[i] - 7]


for f in (ring, mirror, clamped, periodic, offset, scattered):
    for n in (0, 1, 2, 3, 12, 13, 14):
        a, b = np.arange(12), np.zeros(13, np.int64)
        try:
            f(a, b, n)
        except IndexError as error:
            print(error)
        print(b)
