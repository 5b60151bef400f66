# One call of each function that computes, sorts or summarises.
import numpy as np

x = np.array([0.5, -1.25, 3.0, np.nan, 2.0, 3.0])
n = np.array([[4, -6, 9], [12, 3, 4]])
z = np.array([1 + 2j, -3 + 0.5j, -4 + 0j])
print(np.add.outer(n[0], n[1]), np.multiply.reduce(n, 1), np.subtract.reduce(n, 1), np.maximum.accumulate(n, 1))
print(np.add.reduceat(n[0], [0, 2]), np.add(n, 1, out=np.zeros((2, 3)), where=n > 3), np.add(n, n, dtype=np.float32))
print(np.gcd(n[0], n[1]), np.lcm(n[0], n[1]), np.divmod(n, 4), np.fmax(x, 1), np.signbit(x[:3]), np.heaviside(x, 0.5))
print(np.logaddexp(x, 1), np.degrees(x), np.cbrt(x), np.sinc(x), np.nan_to_num(x), np.modf(x), np.ldexp(x, 2), np.reciprocal(x))
print(np.round(n * 13, -1), np.round(z / 3, 2), np.clip(x, None, 1), np.clip(n.astype(np.uint8), -5, 300), np.float_power(n, 2))
print(z / z[::-1], z**2, z**0.5, z**-3, np.exp(z), np.log(z), np.sin(z), z.sum(), z.mean(), z.var(), z.prod(), np.sort(z))
print(repr(z[0]), z[0] * 2, 1j * z[1], z.astype(np.complex64) * 0.1, repr(np.complex64(2j)), abs(z[0]), np.float64(2) * 1j, z.max())
print(np.unique(x), np.unique(n, True, True, True), np.unique(np.array([[1, 2], [0, 5], [1, 2]]), axis=0))
print(np.isin(n, [4, 3]), np.intersect1d(n[0], n[1]), np.union1d(n[0], [1]), np.setdiff1d(n, [4]), np.setxor1d(n[0], n[1]))
print(np.lexsort((n[0], n[1] % 2)), np.digitize(x[:3], [0, 1, 3]), np.partition(n[1], 1)[1], np.argsort(x, kind="stable"))
print(np.average(n, 1, [1, 2, 3]), np.percentile(n, [10, 50]), np.quantile(n, 0.3, axis=0), np.nanmedian(x), np.median(n, axis=1))
print(np.cov(n), np.cov(n[0]), np.corrcoef(n[0], n[1]), np.nanstd(x), np.nanargmax(x), np.nanprod(x), np.nanpercentile(x, 40))
print(np.histogram(n, 3), np.histogram(n, [-10, 0, 4, 12], weights=n / 2), np.histogram(n, 2, density=True))
print(np.histogram2d(n[0], n[1], 2), np.bincount([0, 2, 2], [0.5, 1, 2], 4), np.count_nonzero(n > 3, axis=0), n.sum(where=n > 0))
print(np.diff(n, 2), np.diff(n[0], prepend=0), np.gradient(n), np.gradient(n[0], [0, 1, 3]), np.trapezoid(n, dx=0.5))
print(np.convolve(n[0], [1, 2], "same"), np.correlate([1, 2], n.ravel(), "same"), np.correlate(n.ravel(), [1, 2]), np.cross(n, n[0]))
print(np.polyval([1, 0, 2], x), np.polyder([1, 0, 2]), np.hanning(5), np.hamming(4), np.unwrap([0, 3, 6.5, 0.1]), np.interp(2, [1, 3], [0, 5]))
print(np.hypot(np.int16(3), np.uint16(4)).dtype, [1, 2, 3] + n[0], np.int64(2) * [1], np.array([-2.5]).astype(np.uint8))
np.testing.assert_allclose(x, x + 1e-9)
np.testing.assert_array_equal(x, x.copy())
for other in (n[0] + 1e-3, n[0, :2] * 1.0, n[0] + 1e-7):
    try:
        np.testing.assert_array_almost_equal(n[0], other)
        print("near")
    except AssertionError:
        print("apart")
