# `RandomState`, and the module-level functions, which are the methods of a shared instance.


class RandomState(_Sampler):
    _object: _ref

    def __new__(cls, seed=None):
        state = _make(cls, _rt.new_legacy_stream())
        state.seed(seed)
        return state

    def _stream(self):
        return self._object, False

    def seed(self, seed=None):
        if isinstance(seed, (list, _AnyTuple, ndarray)):
            raise UnsupportedError("seeding the legacy stream with a sequence is not supported; use an int")
        if seed is None:
            seed = _cast(_cast(_rt.system_entropy(), uint32), int)
        if not _is_integer(seed):
            raise TypeError(_paraphrase(f"a seed has to be an integer, not {_name_of_type(seed)}"))
        _guard(_is_numba() or 0 <= seed < 2**32, ValueError, "Seed must be between 0 and 2**32 - 1")
        self._draw(_rt.seed_legacy_stream, _index(seed))

    def random(self, size=None):
        return _sample(float64, lambda: self._draw(_rt.draw_uniform), size)

    def random_sample(self, size=None):
        return self.random(size)

    def rand(self, *shape: Shape):
        return self.random(None if len(shape) == 0 else shape)

    def randn(self, *shape: Shape):
        return self.standard_normal(None if len(shape) == 0 else shape)

    def randint(self, low, high=None, size=None, dtype: Literal = int):
        if _is_numba() and (_is_float(low) or _is_float(high)):
            raise TypeError("under Numba the bounds of randint must be integers")
        drawn = self._integers(low, high, size, _element_type(dtype), False)
        return drawn.item() if isinstance(drawn, generic) and (dtype is int or dtype is bool) else drawn

    def choice(self, a, size=None, replace=True, p=None):
        if not _is_real(a) and not _holds_text(a) and np.asarray(a).ndim != 1:
            raise ValueError(_paraphrase("a must be 1-dimensional"))
        return self._choose(a, size, replace, p, 0, lambda population, count: self.permutation(population)[:count])


class _SharedState(RandomState):
    def _stream(self):
        return _zeroed(_ref), _is_numba()


_shared = _make(_SharedState)
seed = _shared.seed
rand = _shared.rand
randn = _shared.randn
random = _shared.random
random_sample = _shared.random_sample
ranf = _shared.random
sample = _shared.random
randint = _shared.randint
choice = _shared.choice
shuffle = _shared.shuffle
permutation = _shared.permutation
uniform = _shared.uniform
standard_normal = _shared.standard_normal
normal = _shared.normal
lognormal = _shared.lognormal
standard_exponential = _shared.standard_exponential
exponential = _shared.exponential
standard_gamma = _shared.standard_gamma
gamma = _shared.gamma
beta = _shared.beta
chisquare = _shared.chisquare
f = _shared.f
standard_t = _shared.standard_t
standard_cauchy = _shared.standard_cauchy
laplace = _shared.laplace
logistic = _shared.logistic
gumbel = _shared.gumbel
rayleigh = _shared.rayleigh
weibull = _shared.weibull
pareto = _shared.pareto
triangular = _shared.triangular
poisson = _shared.poisson
binomial = _shared.binomial
geometric = _shared.geometric
multinomial = _shared.multinomial
dirichlet = _shared.dirichlet
