# The distributions that only code under Numba's decorators has. They give Numba's streams, which are not NumPy's.

import math
from random import _von_mises


def _under_numba(element, draw, size, *parameters):
    if not _is_numba():
        raise UnsupportedError("this distribution is supported only under Numba's decorators")
    return _sample(element, draw, size, *parameters)


def _numbas_triangular(left, mode, right):
    if left == right:
        return float(left)
    u, peak = random(), (mode - left) / (right - left)
    if u > peak:
        return right + (left - right) * math.sqrt((1.0 - u) * (1.0 - peak))
    return left + (right - left) * math.sqrt(u * peak)


def hypergeometric(ngood, nbad, nsample, size=None):
    # It draws one item at a time, and counts those of the rarer kind.
    def draw(good, bad, count):
        good, bad, count = int(good), int(bad), int(count)
        rare, drawn = min(good, bad), 0
        for taken in range(count):
            if drawn >= rare:
                break
            drawn += math.floor(random() + (rare - drawn) / (good + bad - taken))
        return count - drawn if good > bad else drawn

    return _under_numba(int64, draw, size, ngood, nbad, nsample)


def logseries(p, size=None):
    # Kemp's algorithm LK.
    def draw(p):
        _guard(0 < p <= 1, ValueError, "logseries(): p outside of (0, 1]")
        v = random()
        if v >= p:
            return 1
        q = 1.0 - math.exp(math.log(1.0 - p) * random())
        return int(1.0 + math.log(v) / math.log(q)) if v <= q * q else 1 if v >= q else 2

    return _under_numba(int64, draw, size, p)


def negative_binomial(n, p, size=None):
    def draw(n, p):
        _guard(n > 0, ValueError, "negative_binomial(): n <= 0")
        _guard(0 <= p <= 1, ValueError, "negative_binomial(): p outside of [0, 1]")
        return poisson(gamma(n, (1.0 - p) / p))

    return _under_numba(int64, draw, size, n, p)


def noncentral_chisquare(df, nonc, size=None):
    def draw(df, shift):
        df, shift = _positive(df, "df"), _not_negative(shift + 0.0, "nonc")
        if df <= 1:
            return chisquare(df + 2 * poisson(shift / 2.0))
        central, last = chisquare(df - 1), standard_normal() + math.sqrt(shift)
        return central + last * last

    return _under_numba(float64, draw, size, df, nonc)


def power(a, size=None):
    def draw(a):
        exponent = 1.0 / _positive(a, "power(): a")
        return math.pow(1 - math.exp(-standard_exponential()), exponent)

    return _under_numba(float64, draw, size, a)


def vonmises(mu, kappa, size=None):
    return _under_numba(float64, lambda mu, kappa: _von_mises(_shared, mu, kappa), size, mu, kappa)


def wald(mean, scale, size=None):
    # Michael, Schucany and Haas's transformation with two roots.
    def draw(mean, scale):
        mean, scale = _positive(mean, "wald(): mean"), _positive(scale, "wald(): scale")
        deviate = standard_normal()
        y = mean * deviate * deviate
        root = mean + mean / (2.0 * scale) * (y - math.sqrt(4 * scale * y + y * y))
        return root if random() <= mean / (mean + root) else mean * mean / root

    return _under_numba(float64, draw, size, mean, scale)


def zipf(a, size=None):
    # Devroye's rejection from a Pareto distribution.
    def draw(a):
        _guard(a > 1, ValueError, "zipf(): a <= 1")
        excess = a - 1.0
        bound = 2.0**excess
        while True:
            u, v = 1.0 - random(), random()
            real = u ** (-1.0 / excess)
            if 1.0 <= real < 2.0**63:
                ratio = (1.0 + 1.0 / int(real)) ** excess
                if v * int(real) * (ratio - 1.0) / (bound - 1.0) <= ratio / bound:
                    return int(real)

    return _under_numba(int64, draw, size, a)
