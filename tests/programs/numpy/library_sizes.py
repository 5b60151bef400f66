# Library routines change their method with the size and the layout of their arguments.
import numpy as np

def values(count, seed=37):
    return (np.arange(count) * seed % 1009 - 400) / 8

def digest(a):
    return float((a.ravel() * (np.arange(a.size) % 13 + 1)).sum())

def masks(a):
    for mask in (a > 0, a > -49, a > 75, np.arange(len(a)) % 150 < 97):
        changed = a.copy()
        changed[mask] = changed[mask] * 2
        print(digest(a[mask]), digest(np.flatnonzero(mask)), digest(changed), digest(a.astype(np.int16)[mask]), end=" ")
    print()

def searches(a):
    edges = np.arange(-40.0, 60.0, 0.75)
    print(a.argmax(), a.argmin(), a.astype(np.int32).argmin(), digest(np.argsort(a.astype(np.int64), kind="stable")))
    print(digest(np.searchsorted(edges, a)), digest(np.searchsorted(edges, a, "right")), np.isin(a, edges).sum())
    print(digest(np.histogram(a, 63)[0]), digest(np.histogram(a, 20, (-10, 30), weights=a)[0]))
    holed = np.where(a == 12.5, np.nan, a)
    print(holed.argmax(), np.nanmax(holed), np.nanmin(holed))

def products(m):
    x, y = values(m.shape[1], 11), values(m.shape[0], 13)
    print(digest(m @ x), digest(y @ m), digest(m @ x[::-1]), m[0] @ x[::-1], m[:, 0] @ y)
    square = m @ m.T
    print(digest(square), (square == square.T).all(), digest(m.astype(np.int64).T @ m.astype(np.int64)))
    print(digest(m.cumsum(0)), digest(m.max(1)), digest(m.min(1)), digest(np.sort(m, 1)), digest(np.repeat(m, 3, 1)))
    m[1:, 1] = m[:-1, 0] + m[:-1, 1]
    m[:] = m + m[:, 2][:, None]
    print(digest(m), digest(np.column_stack((y, y + 1))), digest(np.insert(m, 2, y, 1)), digest(np.delete(m, -2, 0)))

for count in (63, 64, 65, 1500, 140000):
    masks(values(count))
    masks(values(2 * count)[::-2])
    searches(values(count))
print(values(140000) @ values(140000, 11))
for rows, columns in ((5, 7), (9, 37), (131, 150)):
    products(values(rows * columns).reshape(rows, columns))

# Sizes at which a product streams its large factor, a solve shares its right-hand sides, and a column is shared.
wide = (np.arange(1030 * 1100) % 13 - 6.0).reshape(1030, 1100)
print((wide[:5, :1030] @ wide)[:, ::400], (wide.T @ wide[:, :3])[::400])
system = wide[:210, :210] + 200 * np.eye(210)
print(np.allclose(system @ np.linalg.solve(system, wide[:210, :333]), wide[:210, :333]))
tall = wide.reshape(-1, 20)
tall[:, 0] = tall[:, 1] * tall[:, 2] + tall[:, 0]
print(tall[:, 0].sum(), (tall[:, 3] * tall[:, 4]).sum())
