def reduce(functor):
    return Reduce(functor)


class Reduce:
    _combine: function

    def __new__(cls, functor):
        return _make(cls, jit(functor, device=True))

    def __call__(self, arr, size=None, res=None, init=0, stream=0):
        if arr.ndim != 1:
            raise TypeError("only support 1D array")
        values, first = arr if size is None else arr[:size], _as_element(init, _dtype(arr))
        if len(values) == 0:
            return first
        # Each pass leaves one partial result per thread.
        partial = self._round(values, min(len(values), 1 << 16), stream)
        partial = self._round(partial, min(len(partial), 256), stream)
        total = device_array(1, arr.dtype) if res is None else res
        _launch(_finish_reduction, _launch_configuration(1, 1, stream), self._combine, first, partial, total)
        return total[0] if res is None else None

    def _round(self, values, threads, stream):
        partial = device_array(threads, values.dtype)
        _launch(
            _reduce_strided, _launch_configuration((threads + 255) // 256, 256, stream), self._combine, values, partial
        )
        return partial


def _reduce_strided(combine, values, partial):
    thread = grid(1)
    if thread < len(partial):
        value = values[thread]
        for i in range(thread + len(partial), len(values), len(partial)):
            value = _like(combine(value, values[i]), value)
        partial[thread] = value


def _finish_reduction(combine, value, partial, total):
    for other in partial:
        value = _like(combine(value, other), value)
    total[0] = value
