# Each row depends on the whole of the row before, which other blocks wrote.
import numpy as np
from numba import cuda


@cuda.jit
def rows(table):
    column = cuda.grid(1)
    grid = cuda.cg.this_grid()
    for row in range(1, table.shape[0]):
        table[row, column] = table[row - 1, table.shape[1] - 1 - column] + row
        grid.sync()


table = np.zeros((6, 128), np.int64)
table[0] = np.arange(128)
expected = table.copy()
for row in range(1, 6):
    expected[row] = expected[row - 1, ::-1] + row
for _ in range(2):
    table[1:] = 0
    rows[4, 32](table)
    print((table == expected).all())

try:
    rows[100_000, 32](np.zeros((2, 3_200_000), np.int8))
except Exception as error:
    print("at once" in str(error) or str(error))
