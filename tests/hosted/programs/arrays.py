import numpy as np


def total(a, rounds):
    s = 0
    for _ in range(rounds):
        for i in range(len(a)):
            s += a[i]
    return s


def fill(a, rounds):
    for k in range(rounds):
        for i in range(len(a)):
            a[i] = i + k % 3


class Noisy(np.ndarray):
    def __getitem__(self, index):
        return 7


plain = np.arange(100.0)
unaligned = np.zeros(801, np.uint8)[1:].view(np.float64)
records = np.zeros(100, [("a", "u1"), ("b", "f8")])["b"]
odd = [plain, plain.astype(">f8"), unaligned, records, plain.astype("f4"), plain.astype("f2"), plain.astype(object)]
for a in [*odd, plain.view(Noisy), np.ma.array(plain, mask=plain > 500), plain[::-3], plain.astype(complex)]:
    fill(a, 200 if type(a) is np.ndarray else 2)
    result = total(a, 3)
    print(type(result).__name__, result)

frozen = np.arange(100.0)
frozen.flags.writeable = False
print(total(frozen, 1000), total(np.broadcast_to(2.0, 100), 1000))
try:
    fill(frozen, 1000)
except ValueError as error:
    print(error)


def make(n):
    out = np.zeros((n, 3), np.int32)
    for i in range(n):
        out[i, i % 3] = i
    return out, out[5], out[0, 0], out.sum(), out.mean() > 0


for _ in range(30):
    made = make(5000)
print([type(it).__name__ for it in made], made[0].dtype, made[0].flags.writeable, made[0].flags.c_contiguous, made[3])
made[1][0] = 9
print(made[0][5], made[0].base is None, made[0].flags.owndata)
grown = made[0]
del made
grown.flags.writeable = False
grown.flags.writeable = True
grown.resize((6000, 3))
print(grown[4999], grown[5999])

rows = np.arange(60_000.0).reshape(-1, 2)
for at, row in enumerate(rows, 5):
    row[0] += at
print(at, row, rows.sum(), row.base.size, row.base is rows.base)


# NumPy's loops over complex arrays round otherwise than its scalar operators, and an iteration magnifies that.
def escape(c, rounds):
    z = np.zeros_like(c)
    for _ in range(rounds):
        inside = abs(z) < 2
        z[inside] = z[inside] ** 2 * c[0] + c[inside]
    return z, abs(z), z[1] * z[2], abs(z[3])


for kind in np.complex128, np.complex64:
    points = (np.linspace(-1.5, 0.5, 40) + 0.3j).astype(kind)
    for _ in range(3):
        print([np.asarray(it).tobytes().hex() for it in escape(points, 30)])


# Each of these stores must be undone when the call is left to CPython after it.
def store_then_leave(way, a, m):
    if way == 0:
        a[a > 2] = a[a > 2] * 2
    elif way == 1:
        np.matmul(m, a.copy(), out=a)
    elif way == 2:
        a[::-1].sort()
        a[0] += 1
    return a.dump


for way in range(3):
    vector = np.arange(6.0)
    store_then_leave(way, vector, 2 * np.eye(6))
    print(vector)
