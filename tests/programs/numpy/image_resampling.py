# Bilinear rotation, pooling and a median filter.
import numpy as np


def rotate(image, degrees):
    centre, angle = (np.array(image.shape) - 1) / 2, np.radians(degrees)
    y, x = np.meshgrid(np.arange(image.shape[0]) - centre[0], np.arange(image.shape[1]) - centre[1], indexing="ij")
    v = (np.cos(angle) * y - np.sin(angle) * x + centre[0]).clip(0, image.shape[0] - 1.001)
    u = (np.sin(angle) * y + np.cos(angle) * x + centre[1]).clip(0, image.shape[1] - 1.001)
    i, j = np.floor(v).astype(int), u.astype(np.intp)
    top = image[i, j] * (j + 1 - u) + image[i, j + 1] * (u - j)
    bottom = image[i + 1, j] * (j + 1 - u) + image[i + 1, j + 1] * (u - j)
    return top + (bottom - top) * (v - i)


image = np.multiply.outer(np.arange(6), np.arange(8) % 5)
print(rotate(image, 30).reshape(3, 2, 4, 2).max(axis=(1, 3)).round(3))
print(np.median([image[i : i + 4, j : j + 6] for i in range(3) for j in range(3)], axis=0))
