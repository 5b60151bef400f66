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
