# Uses CPython's generator and algorithms, so that a seed gives the same values.

import bisect
import math

import _big


class Random:
    _number: int

    def __new__(cls, x=None):
        new = _make(cls, _rt.random_new())
        new.seed(x)
        return new

    # The generator's number in the runtime. Code under Numba's decorators has a separate state.
    @property
    def _state(self):
        return self._number - int(_is_numba())

    def seed(self, a=None):
        if a is None:
            _rt.random_unseed(self._state)
        elif _is_numba():
            _rt.random_seed_word(self._state, _index(a))
        elif _is_integer(a):
            _rt.random_seed(self._state, _magnitude(a))
        elif _is_float(a):
            _rt.random_seed(self._state, _cast(hash(a), uint64))
        else:
            raise UnsupportedError(f"seeding with a {_name_of_type(a)} is not supported")
        _rt.random_swap_spare(self._state, math.nan)

    def random(self):
        return _rt.random_float(self._state)

    @_attr.may_grow
    def getrandbits(self, k: Literal, /):
        if _is_wide() and k > 64:
            return sum(self._words(k))
        if not _is_numba():
            _guard(k <= 64, UnsupportedError, "the result does not fit in a 64-bit int")
        bits = _rt.random_bits(self._state, _index(k))
        if _is_numba():
            return _cast(bits, uint64)
        return _cast(bits, _unsigned_int) if k == 64 else _cast(bits, int)

    # The parts of a long run of random bits, lowest first.
    def _words(self, count):
        for shift in range(0, count, 32):
            yield _big.binary("lshift", _cast(_rt.random_bits(self._state, min(count - shift, 32)), int), shift)

    def _below(self, limit):
        return _cast(_rt.random_below(self._state, _cast(limit, uint64)), int)

    def randrange(self, start, stop=None, step: Literal = 1):
        choices = range(start) if stop is None else range(start, stop, step)
        if choices._size() == 0 and stop is not None and step == 1:
            _guard(False, ValueError, "empty range for randrange() ({}, {}, {})", start, stop, stop - start)
        return choices.start + choices.step * self._below(choices._size())

    def randint(self, a, b):
        return self.randrange(a, _index(b) + 1)

    def choice(self, seq):
        _guard(len(seq) > 0, IndexError, "Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def choices(self, population, weights=None, *, cum_weights=None, k=1, _type=_fresh(list)):
        chosen, count = _new_list(_type, 0), len(population)
        if weights is None and cum_weights is None:
            for _ in range(k):
                chosen.append(population[math.floor(self.random() * count)])
            return chosen
        if weights is not None and cum_weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        totals = _listed(_running_totals(weights) if cum_weights is None else cum_weights)
        _guard(len(totals) == count, ValueError, "The number of weights does not match the population")
        total = float(totals[-1])
        _guard(not total <= 0, ValueError, "Total of weights must be greater than zero")
        _guard(_is_finite(total), ValueError, "Total of weights must be finite")
        for _ in range(k):
            chosen.append(population[bisect.bisect(totals, self.random() * total, 0, count - 1)])
        return chosen

    def shuffle(self, x):
        for i in range(len(x) - 1, 0, -1):
            j = self._below(i + 1)
            x[i], x[j] = x[j], x[i]

    def sample(self, population, k, *, _type=_fresh(list)):
        if not isinstance(population, (sequence, range)) or isinstance(population, ndarray):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        chosen, count = _new_list(_type, 0), len(population)
        _guard(0 <= k <= count, ValueError, "Sample larger than population or is negative")
        # As in CPython, sample a small population from a shrinking pool, and a large one by rejecting repeats.
        if count <= 21 + (4 ** math.ceil(math.log(k * 3, 4)) if k > 5 else 0):
            pool = _listed(range(count))
            for left in range(count, count - k, -1):
                at = self._below(left)
                chosen.append(population[pool[at]])
                pool[at] = pool[left - 1]
            return chosen
        taken = _new_set(set[int])
        while len(chosen) < k:
            at = self._below(count)
            if at not in taken:
                taken.add(at)
                chosen.append(population[at])
        return chosen

    def uniform(self, a, b):
        a, b = (float(a), float(b)) if _is_numba() else (a, b)
        return a + (b - a) * self.random()

    def triangular(self, low=0.0, high=1.0, mode=None):
        u = self.random()
        if mode is not None and high == low:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if u > peak:
            return high + (low - high) * math.sqrt((1.0 - u) * (1.0 - peak))
        return low + (high - low) * math.sqrt(u * peak)

    # Normal deviates come in pairs, and the second is kept for the next call.
    def gauss(self, mu=0.0, sigma=1.0):
        deviate = _rt.random_swap_spare(self._state, math.nan)
        if deviate != deviate:
            deviate, spare = self._polar_pair() if _is_numba() else self._box_muller_pair()
            _rt.random_swap_spare(self._state, spare)
        return mu + deviate * sigma

    def _box_muller_pair(self):
        angle = self.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return math.cos(angle) * radius, math.sin(angle) * radius

    def _polar_pair(self):
        while True:
            x, y = 2.0 * self.random() - 1.0, 2.0 * self.random() - 1.0
            square = x * x + y * y
            if 0.0 < square < 1.0:
                scale = math.sqrt(-2.0 * math.log(square) / square)
                return scale * y, scale * x

    # Kinderman and Monahan's ratio of uniforms.
    def normalvariate(self, mu=0.0, sigma=1.0):
        if _is_numba():
            return self.gauss(mu, sigma)
        while True:
            u, v = self.random(), 1.0 - self.random()
            deviate = 1.7155277699214135 * (u - 0.5) / v
            if deviate * deviate / 4.0 <= -math.log(v):
                return mu + deviate * sigma

    def lognormvariate(self, mu, sigma):
        return math.exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd=1.0):
        return -math.log(1.0 - self.random()) / lambd

    def gammavariate(self, alpha, beta):
        _guard(alpha > 0 and beta > 0, ValueError, "gammavariate: alpha and beta must be > 0.0")
        if alpha == 1:
            return -math.log(1.0 - self.random()) * beta
        return (self._large_gamma(float(alpha)) if alpha > 1 else self._small_gamma(float(alpha))) * beta

    # Cheng's algorithm GB.
    def _large_gamma(self, alpha):
        spread = math.sqrt(2.0 * alpha - 1.0)
        while True:
            u = self.random()
            if 1e-7 < u < 0.9999999:
                z, v = u * u * (1.0 - self.random()), math.log(u / (1.0 - u)) / spread
                x = alpha * math.exp(v)
                r = alpha - math.log(4.0) + (alpha + spread) * v - x
                if r + (1.0 + math.log(4.5)) - 4.5 * z >= 0.0 or r >= math.log(z):
                    return x

    # Ahrens and Dieter's algorithm GS.
    def _small_gamma(self, alpha):
        bound = (math.e + alpha) / math.e
        while True:
            p, u = bound * self.random(), self.random()
            x = p ** (1.0 / alpha) if p <= 1.0 else -math.log((bound - p) / alpha)
            if u <= (math.exp(-x) if p <= 1.0 else x ** (alpha - 1.0)):
                return x

    def betavariate(self, alpha, beta):
        x = self.gammavariate(alpha, 1.0)
        return x / (x + self.gammavariate(beta, 1.0)) if x else 0.0

    def vonmisesvariate(self, mu, kappa):
        return _von_mises(self, mu, kappa)

    def paretovariate(self, alpha):
        return (1.0 - self.random()) ** (-1.0 / alpha)

    def weibullvariate(self, alpha, beta):
        return alpha * (-math.log(1.0 - self.random())) ** (1.0 / beta)


# Best and Fisher's rejection from a wrapped Cauchy distribution. The angle is from 0 to 2 pi.
def _von_mises(source, mu, kappa):
    if kappa <= 1e-6:
        return math.tau * source.random()
    half = 0.5 / kappa
    r = half + math.sqrt(1.0 + half * half)
    while True:
        z, u = math.cos(math.pi * source.random()), source.random()
        d = z / (r + z)
        if u < 1.0 - d * d or u <= (1.0 - d) * math.exp(d):
            angle = math.acos((1.0 / r + z) / (1.0 + 1.0 / r * z))
            return (mu + angle if source.random() > 0.5 else mu - angle) % math.tau


def _running_totals(weights):
    total = 0.0
    for weight in weights:
        total += float(weight)
        yield total


_shared = _make(Random, -1)

seed = _shared.seed
random = _shared.random
getrandbits = _shared.getrandbits
randrange = _shared.randrange
randint = _shared.randint
choice = _shared.choice
choices = _shared.choices
shuffle = _shared.shuffle
sample = _shared.sample
uniform = _shared.uniform
triangular = _shared.triangular
gauss = _shared.gauss
normalvariate = _shared.normalvariate
lognormvariate = _shared.lognormvariate
expovariate = _shared.expovariate
gammavariate = _shared.gammavariate
betavariate = _shared.betavariate
vonmisesvariate = _shared.vonmisesvariate
paretovariate = _shared.paretovariate
weibullvariate = _shared.weibullvariate
