__attrs__ = [_attr.reads_clock]


def perf_counter_ns():
    return _rt.monotonic_nanoseconds()


def perf_counter():
    return perf_counter_ns() * 1e-9


def time_ns():
    return _rt.epoch_nanoseconds()


def time():
    return time_ns() * 1e-9


def sleep(seconds, /):
    _rt.sleep(float(seconds))


monotonic = perf_counter
monotonic_ns = perf_counter_ns
