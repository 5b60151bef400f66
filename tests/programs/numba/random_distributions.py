# Numba draws several distributions by methods of its own, and a Generator's as NumPy does.
import numpy as np
from numba import njit


@njit
def tour(rng):
    np.random.seed(3)
    print(np.random.gamma(0.4, 2.0), np.random.gamma(3.0, 1.0), np.random.beta(0.5, 0.5), np.random.chisquare(3.0))
    print(np.random.binomial(20, 0.7), np.random.binomial(5000, 0.4), np.random.poisson(40.0), np.random.geometric(0.1))
    print(np.random.pareto(2.0), np.random.rayleigh(2.0), np.random.laplace(0.0, 1.0), np.random.standard_t(3.0))
    print(np.random.randint(0, 2**40), np.random.permutation(5), np.random.choice(np.arange(9), 3, replace=False))
    print(rng.random(), rng.standard_normal(), rng.integers(0, 10))


tour(np.random.default_rng(1))
