import numpy as np

def reshaped():
    a = np.arange(6)
    b = a
    b.shape = 2, 3
    return a

print(reshaped())
