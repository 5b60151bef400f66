# Products of matrices in each layout, cut into tiles and slabs. Whole numbers make every sum exact.
import numpy as np


def layouts(dtype, rows, inner, columns):
    a = (np.arange(rows * inner) % 7 - 3).reshape(rows, inner)
    b = (np.arange(inner * columns) % 5 - 1).reshape(inner, columns)
    x, y, exact = a.astype(dtype), b.astype(dtype), a @ b
    print(
        (x @ y == exact).all(),
        (x.T.copy().T @ y.T.copy().T == exact).all(),
        (x @ y.T.copy().T == exact).all(),
        (x[::-1, ::-1] @ y[::-1, ::-1] == exact[::-1, ::-1]).all(),
        (x[::2] @ y[:, ::3] == exact[::2, ::3]).all(),
        (np.broadcast_to(x[0], x.shape) @ y == exact[0]).all(),
    )


for rows, inner, columns in [(131, 513, 97), (33, 4000, 33), (5, 1100, 7), (3000, 3, 11), (2, 40, 2500), (9, 0, 9)]:
    layouts(np.float32, rows, inner, columns)
    layouts(np.float64, rows, inner, columns)
layouts(np.complex128, 50, 600, 49)

for side in [17, 33, 49, 140]:
    samples = np.sin(np.arange(side * 4000.0)).reshape(side, 4000)
    gram = samples @ samples.T
    print((gram == gram.T).all(), np.round(gram.trace(), 6))

print([np.signbit(-np.ones((300, inner)) @ np.zeros((inner, 300))).any().item() for inner in [1, 2, 3, 513]])
