# A windowed-sinc low-pass filter, and its response.
import numpy as np


def low_pass(cutoff, taps):
    h = np.sinc(2 * cutoff * (np.arange(taps) - (taps - 1) / 2)) * np.hamming(taps)
    return h / h.sum()


def gain(h, frequency):
    return 20 * np.log10(abs(np.sum(h * np.exp(-2j * np.pi * frequency * np.arange(len(h))))))


h = low_pass(0.1, 31)
t = np.arange(200)
slow = np.sin(2 * np.pi * 0.02 * t)
filtered = np.convolve(slow + 0.5 * np.sin(2 * np.pi * 0.3 * t), h, mode="same")
print(f"residual {np.sqrt(np.mean((filtered - slow)[20:-20] ** 2)):.6f}")
for frequency in (0.05, 0.1, 0.3):
    print(f"{frequency}: {gain(h, frequency):.3f} dB")
