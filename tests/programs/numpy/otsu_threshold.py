# Grey levels from colour, histogram equalisation and Otsu's threshold.
import numpy as np

i, j = np.indices((12, 16))
colour = np.dstack([i * 20, j * 15, (i * j) % 256]).astype(np.uint8)
grey = (colour * [0.299, 0.587, 0.114]).sum(axis=2).astype(np.uint8)
counts, _ = np.histogram(grey, bins=256, range=(0, 256))
below = counts.cumsum()
table = np.round(255 * below / below[-1]).astype("uint8")
print(table[grey][::4, ::4])

weight, moment = below / grey.size, np.cumsum(counts * np.arange(256)) / grey.size
with np.errstate(divide="ignore", invalid="ignore"):
    between = (moment[-1] * weight - moment) ** 2 / (weight * (1 - weight))
level = np.nanargmax(between)
colour[grey > level] = (255, 0, 0)
print(level, colour.mean(axis=(0, 1)))
