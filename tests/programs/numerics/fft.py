# np.fft on even, odd and prime lengths, along each axis.
import numpy as np

np.set_printoptions(precision=6, suppress=True)
x = np.array([1.0, 2.5, -1.0, 4.0, 0.5, 3.0, 7.0])
print(np.fft.fft(x)[1:4], np.fft.rfft(x * x, 6), np.fft.ifft(x, 9, norm="ortho")[1:3])
print(np.fft.irfft(np.fft.rfft(x), 7), np.fft.irfft(x[:4] + 1j), np.fft.fft(x.astype(np.float32)).dtype)
image = x[:3, None] ** x[[0, 5, 0, 6]] + x[:4]
print(np.abs(np.fft.fft2(image)), np.allclose(np.fft.irfft2(np.fft.rfft2(image)), image))
print(np.fft.fftshift(np.fft.fftfreq(5, 0.1)), np.fft.rfftfreq(6), np.fft.ifftshift(np.arange(5)))
