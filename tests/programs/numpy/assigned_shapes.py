import numpy as np

class Box:
    def __init__(self):
        self.shape = 0

def reshaped(n):
    a = np.arange(2 * n)
    a[0] = a.size
    doubled = a * 2
    a.shape = 2, -1
    rows, columns = np.mgrid[0:2, 0:n]
    rows.shape = columns.shape = 2 * n
    box = Box()
    box.shape = n
    print(a, doubled, rows + columns, box.shape)

def strided(n):
    corner = np.zeros((n, n))[:, :2]
    corner.shape = -1

def mismatched(n):
    a = np.zeros(n)
    a.shape = 2, 2

reshaped(3)
try:
    strided(3)
except AttributeError as error:
    print(error)
try:
    mismatched(3)
except ValueError as error:
    print(error)
