import numpy as np

nan, inf = np.nan, np.inf
for row in (
    [0.0, -0.0, 0.0],
    [-0.0, 0.0, -0.0],
    [1.0, nan, -nan],
    [-inf, -inf, -inf],
    [inf, 2.0, inf],
    [3.0, 1.0, -nan],
):
    for a in (np.array(row), np.array(row * 40, np.float32)[::-1]):
        print(a.argmax(), a.argmin())
m = np.array([[1.5, 7.0, -2.0], [7.0, -2.0, 0.0]])
print(m.T.argmax(), m.T.argmin(), m.argmax(0), m.argmin(1), np.array([True, False]).argmin())
