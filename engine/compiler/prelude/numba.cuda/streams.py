# Each copy and launch is over before the host goes on. That is one of the orders that streams allow, so programs get
# their answers, but nothing overlaps and there is never anything to wait for.

import numpy


class _Manager:
    def __enter__(self):
        return self

    def __exit__(self):
        pass


class Stream(_Manager):
    def synchronize(self):
        pass

    def auto_synchronize(self):
        return self

    def __repr__(self):
        return "<CUDA stream>"


class Event:
    # Zero until it is recorded.
    _nanoseconds: int

    def record(self, stream=0):
        self._nanoseconds = _rt.monotonic_nanoseconds() + 1

    def synchronize(self):
        pass

    def wait(self, stream=0):
        pass

    def query(self):
        return True

    def elapsed_time(self, evtend):
        _guard(self._nanoseconds and evtend._nanoseconds, CudaError, "both events must have been recorded")
        return (evtend._nanoseconds - self._nanoseconds) / 1e6


def synchronize():
    pass


def stream():
    return Stream()


default_stream = stream


def event(timing=True):
    return _new(Event[()], 0)


def event_elapsed_time(evtstart, evtend):
    return evtstart.elapsed_time(evtend)


# Pinning only matters to copies that overlap with other work.
def pinned(*arrays):
    return _Manager()


def pinned_array(shape, dtype: Literal = float):
    return numpy.empty(shape, dtype)


def pinned_array_like(ary):
    return numpy.empty(ary.shape, ary.dtype)
