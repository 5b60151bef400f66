# The period of quantised audio, from its autocorrelation and its zero crossings.
import numpy as np

t = np.arange(400) / 8000
wave = np.sin(2 * np.pi * 220 * t + 0.1) + 0.4 * np.sin(2 * np.pi * 440 * t)
samples = np.clip(np.rint(wave * 30000), -32768, 32767).astype(np.int16)
x = samples / 32768
r = np.correlate(x, x, "full")[x.size - 1 :]
peaks = np.nonzero((r[1:-1] > r[:-2]) & (r[1:-1] > r[2:]))[0] + 1
print(peaks[:4], f"{8000 / peaks[r[peaks].argmax()]:.1f} Hz", (samples == 32767).sum())
print(np.flatnonzero(np.diff(np.signbit(x)))[:6], np.abs(samples.reshape(-1, 100)).max(axis=1))
