# Matrices as lists of lists: products, elimination and powers.
import copy


def multiply(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def power(m, n):
    result = [[int(i == j) for j in range(len(m))] for i in range(len(m))]
    while n:
        if n & 1:
            result = multiply(result, m)
        m = multiply(m, m)
        n >>= 1
    return result


def solve(a, b):
    n = len(a)
    m = [row + [value] for row, value in zip(copy.deepcopy(a), b)]
    for k in range(n):
        pivot = max(range(k, n), key=lambda r: abs(m[r][k]))
        m[k], m[pivot] = m[pivot], m[k]
        for r in range(k + 1, n):
            factor = m[r][k] / m[k][k]
            m[r] = [x - factor * y for x, y in zip(m[r], m[k])]
    x = [0] * n
    for k in reversed(range(n)):
        x[k] = (m[k][n] - sum(m[k][j] * x[j] for j in range(k + 1, n))) / m[k][k]
    return x


a = [[2, 1, -1], [-3, -1, 2], [-2, 1, 2]]
print([round(v, 9) for v in solve(a, [8, -11, -3])])
print(power([[1, 1], [1, 0]], 30), power([[0.9, 0.1], [0.5, 0.5]], 4))
print(list(zip(*a)), [list(row) for row in zip(*a[::-1])])
first = a[0]
a[0][0] /= 4
print(a, first, first is a[0])
for row in a:
    print(" ".join("%6.2f" % v for v in row))
