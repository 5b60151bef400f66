# Each distribution, from the legacy stream and from a Generator. A digest of many draws reaches the rare branches.
import numpy as np


def show(name, a):
    print(name, a[-1], np.bitwise_xor.reduce(a.view(np.int64)))


def tour(r, n):
    show("uniform", r.uniform(-1.0, 3.0, n))
    show("normal", r.normal(1.0, 2.0, 20 * n))
    show("exponential", r.exponential(2.0, 20 * n))
    for shape in (0.3, 1.0, 4.5):
        show("gamma", r.gamma(shape, 2.0, n))
        show("beta", r.beta(shape, 0.7, n))
    for mean in (0.0, 3.0, 250.0):
        show("poisson", r.poisson(mean, n))
    for trials, p in ((10, 0.3), (10, 0.0), (500, 0.8), (100000, 0.4)):
        show("binomial", r.binomial(trials, p, n))
    show("geometric", r.geometric(0.05, n) + r.geometric(0.5, n))
    print(r.chisquare(3.0), r.standard_t(4.0), r.f(3.0, 5.0), r.standard_cauchy(), r.lognormal(), r.laplace())
    print(r.logistic(), r.gumbel(), r.rayleigh(), r.weibull(1.5), r.pareto(3.0), r.triangular(0.0, 1.0, 4.0))
    print(r.multinomial(20, [0.2, 0.3, 0.5], 2), r.dirichlet([1.0, 2.0]), r.normal([0.0, 10.0], 1.0, (2, 2)))


tour(np.random.RandomState(7), 2000)
tour(np.random.default_rng(7), 2000)
print(np.random.default_rng(1).gamma(np.array([0.5, 2.0, 9.0]), 2.0))
