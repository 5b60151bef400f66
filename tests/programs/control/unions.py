# A variable keeps the exact type of whatever it was last given.
def total(values):
    s = 0
    for v in values:
        s += v
    return s


def find(values, wanted):
    for i in range(len(values)):
        if values[i] == wanted:
            return i
    return None


def pick(n):
    if n == 0:
        return "zero"
    if n == 1:
        return 1.5
    return (n, None) if n == 2 else (n + 0.5, "text")


def double(x):
    return 2 * x


def halve(x):
    return x / 2


print(total(()), total((1, 2)), total((1, 2.5, True)))
for wanted in (4, 5):
    at = find((3, 4), wanted)
    print(at, "missing" if at is None else at + 1, at or -1)
for n in range(4):
    value = pick(n)
    print(value, isinstance(value, tuple), (double if n % 2 else halve)(n))
x = 1
for step in range(3):
    x = x * 1.5 if step == 1 else x + 1
    print(x)
