import time as _time

__attrs__ = [_attr.stand_in]


default_timer = _time.perf_counter


def timeit(stmt, *, number=1000000):
    if not callable(stmt):
        raise UnsupportedError("timeit takes a function here, not source text; see also :timeit")
    start = default_timer()
    for _ in range(number):
        stmt()
    return default_timer() - start


def repeat(stmt, *, repeat=5, number=1000000):
    return [timeit(stmt, number=number) for _ in range(repeat)]
