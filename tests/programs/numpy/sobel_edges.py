# Edges of a disc, drawn as text.
import numpy as np


def filtered(image, kernel):
    padded, (rows, cols) = np.pad(image.astype(np.int16), 1, mode="edge"), image.shape
    out = np.zeros(image.shape, np.int32)
    for (i, j), weight in np.ndenumerate(kernel):
        out += weight * padded[i : i + rows, j : j + cols]
    return out


y, x = np.ogrid[:9, :14]
image = np.uint8(200) * ((y - 4) ** 2 + (x - 7) ** 2 < 10)
sobel = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
strength = np.hypot(filtered(image, sobel), filtered(image, sobel.T))
for row in np.digitize(strength, [1, 500, 800]):
    print("".join(" .+#"[level] for level in row) + "|")
