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
    return _under_numba(int64, lambda p: _draw_logseries(_shared, p), size, p)


# Kemp's algorithm LK.
def _draw_logseries(source, p):
    _guard(0 < p <= 1, ValueError, "logseries(): p outside of (0, 1]")
    v = source.random()
    if v >= p:
        return 1
    q = 1.0 - math.exp(math.log(1.0 - p) * source.random())
    return int(1.0 + math.log(v) / math.log(q)) if v <= q * q else 1 if v >= q else 2


def negative_binomial(n, p, size=None):
    return _under_numba(int64, lambda n, p: _draw_negative_binomial(_shared, n, p), size, n, p)


def _draw_negative_binomial(source, n, p):
    _guard(n > 0, ValueError, "negative_binomial(): n <= 0")
    _guard(0 <= p <= 1, ValueError, "negative_binomial(): p outside of [0, 1]")
    return source.poisson(source.gamma(n, (1.0 - p) / p))


def noncentral_chisquare(df, nonc, size=None):
    return _under_numba(float64, lambda df, nonc: _draw_noncentral_chisquare(_shared, df, nonc), size, df, nonc)


def _draw_noncentral_chisquare(source, df, shift):
    df, shift = _positive(df, "df"), _not_negative(shift + 0.0, "nonc")
    if df <= 1:
        return source.chisquare(df + 2 * source.poisson(shift / 2.0))
    central, last = source.chisquare(df - 1), source.standard_normal() + math.sqrt(shift)
    return central + last * last


def power(a, size=None):
    return _under_numba(float64, lambda a: _draw_power(_shared, a), size, a)


def _draw_power(source, a):
    exponent = 1.0 / _positive(a, "power(): a")
    return math.pow(1 - math.exp(-source.standard_exponential()), exponent)


def vonmises(mu, kappa, size=None):
    return _under_numba(float64, lambda mu, kappa: _von_mises(_shared, mu, kappa), size, mu, kappa)


def wald(mean, scale, size=None):
    return _under_numba(float64, lambda mean, scale: _draw_wald(_shared, mean, scale), size, mean, scale)


# Michael, Schucany and Haas's transformation with two roots.
def _draw_wald(source, mean, scale):
    mean, scale = _positive(mean, "wald(): mean"), _positive(scale, "wald(): scale")
    deviate = source.standard_normal()
    y = mean * deviate * deviate
    root = mean + mean / (2.0 * scale) * (y - math.sqrt(4 * scale * y + y * y))
    return root if source.random() <= mean / (mean + root) else mean * mean / root


def zipf(a, size=None):
    return _under_numba(int64, lambda a: _draw_zipf(_shared, a), size, a)


# Devroye's rejection from a Pareto distribution.
def _draw_zipf(source, a):
    _guard(a > 1, ValueError, "zipf(): a <= 1")
    excess = a - 1.0
    bound = 2.0**excess
    while True:
        u, v = 1.0 - source.random(), source.random()
        real = u ** (-1.0 / excess)
        if 1.0 <= real < 2.0**63:
            ratio = (1.0 + 1.0 / int(real)) ** excess
            if v * int(real) * (ratio - 1.0) / (bound - 1.0) <= ratio / bound:
                return int(real)
