# `default_rng`, and the classes behind it.


def _entropy_words(entropy):
    words = _new_list(list[int], 0)
    for number in (entropy,) if _is_real(entropy) else entropy:
        if not _is_integer(number):
            raise TypeError(f"SeedSequence expects int or sequence of ints for entropy not {entropy}")
        _guard(number >= 0, ValueError, "expected non-negative integer")
        high = _cast(_op("shr", _cast(number, uint64), _cast(32, uint64)), int)
        words.append(_cast(_cast(number, uint32), int))
        if high > 0:
            words.append(high)
    return words


class SeedSequence:
    _words: list
    # The number of children spawned. It is boxed in a list, since records are immutable.
    _spawned: list

    def __new__(cls, entropy=None):
        words = _entropy_words((_rt.system_entropy(), _rt.system_entropy()) if entropy is None else entropy)
        return _make(cls, words, [0])

    def spawn(self, n_children):
        first, padded = self._spawned[0], self._words + [0] * (4 - len(self._words))
        self._spawned[0] += _index(n_children)
        return [SeedSequence(padded + [child]) for child in range(first, self._spawned[0])]


class PCG64:
    _object: _ref
    seed_seq: SeedSequence

    def __new__(cls, seed=None):
        seeds = seed if isinstance(seed, SeedSequence) else SeedSequence(seed)
        return _make(cls, _lend(_rt.new_pcg_stream, (np.array(seeds._words),)), seeds)


class Generator(_Sampler):
    bit_generator: PCG64

    def __new__(cls, bit_generator):
        if not isinstance(bit_generator, PCG64):
            raise TypeError(_paraphrase(f"a Generator needs a bit generator, not {_name_of_type(bit_generator)}"))
        return _make(cls, bit_generator)

    def _stream(self):
        return self.bit_generator._object, False

    def __str__(self):
        return "Generator(PCG64)"

    def spawn(self, n_children):
        return [default_rng(seeds) for seeds in self.bit_generator.seed_seq.spawn(n_children)]

    def random(self, size=None, dtype: Literal = float):
        element = _element_type(dtype)
        if element is not float64 and element is not float32:
            raise TypeError(f"Unsupported dtype {np.dtype(element)!r} for random")
        routine = _rt.draw_uniform if element is float64 else _rt.draw_uniform_single
        return _sample(element, lambda: float(self._draw(routine)), size)

    def negative_binomial(self, n, p, size=None):
        return _under_numba(int64, lambda n, p: _draw_negative_binomial(self, n, p), size, n, p)

    def noncentral_chisquare(self, df, nonc, size=None):
        return _under_numba(float64, self._noncentral, size, df, nonc)

    def noncentral_f(self, dfnum, dfden, nonc, size=None):
        def draw(m, n, shift):
            return _op("div", self._noncentral(m, shift) * n, self.chisquare(n) * m)

        return _under_numba(float64, draw, size, dfnum, dfden, nonc)

    def _noncentral(self, df, shift):
        return self.chisquare(df) if shift == 0 else _draw_noncentral_chisquare(self, df, shift)

    def logseries(self, p, size=None):
        return _under_numba(int64, lambda p: _draw_logseries(self, p), size, p)

    def power(self, a, size=None):
        return _under_numba(float64, lambda a: _draw_power(self, a), size, a)

    def wald(self, mean, scale, size=None):
        return _under_numba(float64, lambda mean, scale: _draw_wald(self, mean, scale), size, mean, scale)

    def zipf(self, a, size=None):
        return _under_numba(int64, lambda a: _draw_zipf(self, a), size, a)

    def integers(self, low, high=None, size=None, dtype: Literal = int64, endpoint=False):
        drawn = self._integers(low, high, size, _element_type(dtype), bool(endpoint))
        return drawn.item() if isinstance(drawn, generic) and (dtype is int or dtype is bool) else drawn

    def choice(self, a, size=None, replace=True, p=None, axis=0, shuffle=True):
        return self._choose(
            a, size, replace, p, axis, lambda population, count: self._distinct(population, count, shuffle)
        )

    def _distinct(self, population, count, shuffle):
        if population > 10000 and count > population // (50 if shuffle else 20):
            return self._shuffle_tail(np.arange(population), max(population - count, 1))[population - count :]
        # Floyd's algorithm, whose memory use depends on the sample's size and not the population's.
        positions, taken = _new_array((count,), int64), set()
        for i in range(count):
            last = population - count + i
            drawn = self._below(last + 1)
            positions[i] = last if drawn in taken else drawn
            taken.add(int(positions[i]))
        return self._shuffle_tail(positions, 1) if shuffle else positions

    def _shuffle_tail(self, positions, first):
        for i in range(len(positions) - 1, first - 1, -1):
            j = self._below(i + 1)
            positions[i], positions[j] = positions[j], positions[i]
        return positions


def default_rng(seed=None):
    return seed if isinstance(seed, Generator) else Generator(seed if isinstance(seed, PCG64) else PCG64(seed))
