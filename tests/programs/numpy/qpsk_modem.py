# Symbols through a rotating channel, and the rotation found again.
import numpy as np

bits = (np.arange(64) * 37 % 11 % 2).astype(np.uint8).reshape(-1, 2)
symbols = ((1 - 2.0 * bits[:, 0]) + 1j * (1 - 2.0 * bits[:, 1])) / np.sqrt(2)
received = (symbols * np.exp(0.3j) + 0.1 * np.exp(1j * np.arange(32) ** 2)).astype(np.complex64)
phase = np.angle(-np.mean(received**4)) / 4
received *= np.exp(-1j * phase)
decided = np.column_stack((received.real < 0, received.imag < 0))
print(f"{phase:.4f}", received.dtype, np.sum(decided ^ bits), np.round(received[:2], 3))
