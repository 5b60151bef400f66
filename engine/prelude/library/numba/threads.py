# The `parallelize` pass recognises a `prange` loop by a marker on its condition.


class prange(range):
    start: int
    stop: int
    step: int
    _rounds: None

    def __new__(cls, start, stop=None, step: Literal = 1, /):
        rounds = range(start, stop, step)
        return _make(cls, rounds.start, rounds.stop, _static(1), None) if _is_constant(step) and step == 1 else rounds

    def __more__(self, value):
        return _has_iteration(value, self.stop)


def set_num_threads(n):
    if not _is_integer(n):
        raise TypeError("The number of threads specified must be an integer")
    _rt.set_num_threads(_index(n))


def get_num_threads():
    return _rt.get_num_threads()


def get_thread_id():
    return _rt.get_thread_id()


# A chunk size is a hint for Numba's scheduler. Chunks here are always dealt out on demand.
def set_parallel_chunksize(n):
    if not _is_integer(n):
        raise TypeError("The parallel chunksize must be an integer")
    _guard(n >= 0, ValueError, "chunksize must be greater than or equal to zero")
    return _rt.exchange_chunk_size(_index(n))


def get_parallel_chunksize():
    return _rt.exchange_chunk_size(-1)


class parallel_chunksize:
    _size: int
    _outer: int

    def __new__(cls, n):
        return _make(cls, n, get_parallel_chunksize())

    def __enter__(self):
        set_parallel_chunksize(self._size)

    def __exit__(self, *exception):
        set_parallel_chunksize(self._outer)


# Like Numba's layer of this name, the threads here may be used by several callers at once, and after a fork.
def threading_layer():
    return "tbb"
