# Floyd and Warshall's algorithm, and statistics of the distances.
import numpy as np

edges = np.array([(0, 1, 4), (1, 2, 1), (0, 2, 7), (2, 3, 2), (3, 0, 3), (4, 0, 1)])
d = np.full((5, 5), np.inf)
start, end, length = edges.T
d[start, end] = length
d[np.diag_indices(5)] = 0
for k in range(len(d)):
    np.minimum(d, d[:, k, None] + d[k], out=d)
print(d)
reachable = np.isfinite(d) & (d > 0)
print(np.argwhere(d == d[reachable].max()).tolist(), np.nanmean(np.where(reachable, d, np.nan), axis=1))
print(np.unique(d[reachable].astype(int), return_counts=True))
