# The package of `numba.np.extensions`.
