import numpy as np

np.random.seed(3)
for n in (257, 1000, 5001):
    x = np.random.rand(3, n)
    k = np.random.randint(-20, 20, n)
    print(np.median(x[0]), np.median(k), np.median(x, axis=1), np.median(x.T.astype(np.float32), 0))
    print(np.percentile(x, [0, 12.5, 99.9, 100], axis=1), np.quantile(k, 0.3), np.quantile(x, np.linspace(0, 1, 40))[7])
    for rank in (0, 100, -2, n - 1):
        parts, order = np.partition(x, rank), np.argpartition(k, rank)
        print(parts[:, rank], k[order[rank]], len(set(order.tolist())))
        print((parts[1, :rank] <= parts[1, rank]).all(), (k[order[rank:]] >= k[order[rank]]).all())
    print(np.partition(k, [200, 3, -1, 3])[[3, 200, -1]])
    x[1, 5] = np.nan
    print(np.median(x, axis=1), np.nanmedian(x, axis=1), np.percentile(x, 1, axis=1))
