# The distributions shared by `RandomState` and `Generator`. Each class has `_stream()`, which returns the two arguments
# that identify its stream to the runtime.

import numpy as np
from _matrices import _flat, _lend


# Returns `draw(*parameters)`, or an array of such draws with the parameters broadcast over it.
def _sample(element, draw, size, *parameters):
    if _all(_map(_is_real, parameters)):
        if size is None:
            return draw(*parameters)
        samples = _new_array(_as_shape(size), element)
        flat = _flat(samples)
        for i in range(len(flat)):
            flat[i] = draw(*parameters)
        return samples
    arrays = _map(np.asarray, parameters)
    shape = np.broadcast_shapes(*_map(lambda a: a.shape, arrays)) if size is None else _as_shape(size)
    samples, columns = _new_array(shape, element), _map(lambda a: np.broadcast_to(a, shape).flatten(), arrays)
    flat = _flat(samples)
    for i in range(len(flat)):
        flat[i] = draw(*_map(lambda column, at: column[at], columns, _repeated(len(columns), i)))
    return samples[()].item() if len(shape) == 0 and size is None else samples


def _number(parameter):
    _guard(parameter == parameter, UnsupportedError, "nan as the parameter of a distribution is not supported")
    return float(parameter)


def _not_negative(value, name: Literal):
    _guard(_op("copysign", 1.0, _number(value)) > 0, ValueError, f"{name} < 0")
    return float(value)


def _positive(value, name: Literal):
    _guard(_number(value) > 0, ValueError, f"{name} <= 0")
    return float(value)


class _Sampler:
    def _draw(self, routine, *parameters):
        return routine(*self._stream(), *parameters)

    # A uniform draw from the open interval (0, 1).
    def _open_uniform(self):
        u = 0.0
        while u == 0.0:
            u = self._draw(_rt.draw_uniform)
        return u

    def _gamma(self, shape):
        return self._draw(_rt.draw_gamma, _not_negative(shape, "shape"))

    def _normal(self, loc, scale, name: Literal = "scale"):
        return float(loc) + _not_negative(scale, name) * self._draw(_rt.draw_normal)

    def uniform(self, low=0.0, high=1.0, size=None):
        def draw(low, high):
            span = float(high) - float(low)
            _guard(_is_finite(span), OverflowError, _paraphrase("high - low is not finite"))
            _guard(span >= 0 or not isinstance(self, Generator), ValueError, "high - low < 0")
            return float(low) + span * self._draw(_rt.draw_uniform)

        return _sample(float64, draw, size, low, high)

    def standard_normal(self, size=None, dtype: Literal = float):
        if _element_type(dtype) is not float64:
            raise UnsupportedError("normal deviates are only drawn as float64; convert them with astype")
        return _sample(float64, lambda: self._draw(_rt.draw_normal), size)

    def normal(self, loc=0.0, scale=1.0, size=None):
        return _sample(float64, self._normal, size, loc, scale)

    def lognormal(self, mean=0.0, sigma=1.0, size=None):
        return _sample(float64, lambda mean, sigma: _rt.exp(self._normal(mean, sigma, "sigma")), size, mean, sigma)

    def standard_exponential(self, size=None):
        return self.exponential(1.0, size)

    def exponential(self, scale=1.0, size=None):
        def draw(scale):
            return _not_negative(scale, "scale") * self._draw(_rt.draw_exponential)

        return _sample(float64, draw, size, scale)

    def standard_gamma(self, shape, size=None):
        return _sample(float64, self._gamma, size, shape)

    def gamma(self, shape, scale=1.0, size=None):
        return _sample(float64, lambda k, scale: self._gamma(k) * _not_negative(scale, "scale"), size, shape, scale)

    def beta(self, a, b, size=None):
        def draw(a, b):
            return self._draw(_rt.draw_beta, _positive(a, "a"), _positive(b, "b"))

        return _sample(float64, draw, size, a, b)

    def chisquare(self, df, size=None):
        return _sample(float64, lambda df: 2.0 * self._gamma(_positive(df, "df") / 2), size, df)

    def f(self, dfnum, dfden, size=None):
        def draw(m, n):
            m, n = _positive(m, "dfnum"), _positive(n, "dfden")
            return _op("div", self.chisquare(m) * n, self.chisquare(n) * m)

        return _sample(float64, draw, size, dfnum, dfden)

    def standard_t(self, df, size=None):
        def draw(df):
            half = _positive(df, "df") / 2
            return _op("div", _op("sqrt", half) * self._draw(_rt.draw_normal), _op("sqrt", self._gamma(half)))

        return _sample(float64, draw, size, df)

    def standard_cauchy(self, size=None):
        return _sample(float64, lambda: _op("div", self._draw(_rt.draw_normal), self._draw(_rt.draw_normal)), size)

    def laplace(self, loc=0.0, scale=1.0, size=None):
        def draw(loc, scale):
            scale, u = _not_negative(scale, "scale"), self._open_uniform()
            return float(loc) + scale * (_rt.log(u + u) if u < 0.5 else -_rt.log(2.0 - u - u))

        return _sample(float64, draw, size, loc, scale)

    def logistic(self, loc=0.0, scale=1.0, size=None):
        def draw(loc, scale):
            scale, u = _not_negative(scale, "scale"), self._open_uniform()
            return float(loc) + scale * _rt.log(u / (1.0 - u))

        return _sample(float64, draw, size, loc, scale)

    def gumbel(self, loc=0.0, scale=1.0, size=None):
        def draw(loc, scale):
            return float(loc) - _not_negative(scale, "scale") * _rt.log(-_rt.log(1.0 - self._open_uniform()))

        return _sample(float64, draw, size, loc, scale)

    def rayleigh(self, scale=1.0, size=None):
        return _sample(
            float64, lambda scale: _not_negative(scale, "scale") * self._draw(_rt.draw_rayleigh), size, scale
        )

    def weibull(self, a, size=None):
        def draw(a):
            return 0.0 if _not_negative(a, "a") == 0 else _rt.pow(self._draw(_rt.draw_exponential), 1 / float(a))

        return _sample(float64, draw, size, a)

    def pareto(self, a, size=None):
        return _sample(float64, lambda a: self._draw(_rt.draw_pareto, _positive(a, "a")), size, a)

    def triangular(self, left, mode, right, size=None):
        if _is_numba() and not isinstance(self, Generator):
            return _sample(float64, _numbas_triangular, size, left, mode, right)

        def draw(left, mode, right):
            left, mode, right = _map(_number, (left, mode, right))
            _guard(
                left <= mode <= right and left < right, ValueError, _paraphrase("left, mode and right must be in order")
            )
            base, u = right - left, self._draw(_rt.draw_uniform)
            if u <= (mode - left) / base:
                return left + _op("sqrt", u * ((mode - left) * base))
            return right - _op("sqrt", (1.0 - u) * ((right - mode) * base))

        return _sample(float64, draw, size, left, mode, right)

    def poisson(self, lam=1.0, size=None):
        def draw(lam):
            _guard(lam >= 0, ValueError, "lam < 0 or lam is NaN")
            _guard(lam <= 9.223372006484771e18, ValueError, "lam value too large")
            return self._draw(_rt.draw_poisson, float(lam))

        return _sample(int64, draw, size, lam)

    def binomial(self, n, p, size=None):
        def draw(n, p):
            _guard(n >= 0, ValueError, "n < 0")
            _guard(0 <= p <= 1, ValueError, "p < 0, p > 1 or p is NaN")
            return self._draw(_rt.draw_binomial, _index(int(n)), float(p))

        return _sample(int64, draw, size, n, p)

    def geometric(self, p, size=None):
        def draw(p):
            _guard(0 < p <= 1, ValueError, "p <= 0, p > 1 or p contains NaNs")
            return self._draw(_rt.draw_geometric, float(p))

        return _sample(int64, draw, size, p)

    def multinomial(self, n, pvals, size=None):
        chances = np.asarray(pvals, float64)
        if chances.ndim != 1 or not _is_real(n):
            raise UnsupportedError("multinomial takes one count and one vector of probabilities")
        _guard(np.all((chances >= 0) & (chances <= 1)), ValueError, "pvals < 0, pvals > 1 or pvals contains NaNs")
        _guard(np.sum(chances[:-1]) <= 1 + 1e-12, ValueError, _paraphrase("sum(pvals[:-1]) > 1.0"))
        counts = _vectors(size, len(chances), int64)
        for row in _flat(counts).reshape(-1, len(chances)):
            trials, chance = int(n), 1.0
            for i in range(len(row) - 1):
                # Skip a zero probability, for which the legacy `binomial` would still consume a random number.
                if chances[i] > 0 or _is_numba():
                    row[i] = self.binomial(trials, min(_op("div", float(chances[i]), chance), 1.0))
                trials, chance = trials - int(row[i]), chance - float(chances[i])
                if trials == 0:
                    break
            row[-1] += trials
        return counts

    def dirichlet(self, alpha, size=None):
        shapes = np.asarray(alpha, float64)
        _guard(np.all(shapes > 0), ValueError, _paraphrase("alpha <= 0"))
        if isinstance(self, Generator) and np.amax(shapes) < 0.1:
            raise UnsupportedError("a Generator's dirichlet with every alpha below 0.1 is not supported")
        shares = _vectors(size, len(shapes), float64)
        for row in _flat(shares).reshape(-1, len(shapes)):
            total = 0.0
            for i in range(len(row)):
                row[i] = self._gamma(shapes[i])
                total += float(row[i])
            row *= _op("div", 1.0, total)
        return shares


def _vectors(size, length, element):
    return _new_array((length,) if size is None else (*_as_shape(size), length), element)
