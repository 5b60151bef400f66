# Streams, events and pinned memory. Each handle refers to an object that the session owns.

import numpy


class Stream:
    _handle: _ref

    def synchronize(self):
        _request("device.stream.synchronize", None, self._handle)

    def auto_synchronize(self):
        return _Synchronizing(self)

    def __eq__(self, other):
        return isinstance(other, Stream) and _op("eq", self._handle, other._handle)

    def __repr__(self):
        return "<Default CUDA stream>" if self == default_stream() else "<CUDA stream>"


class _Synchronizing:
    _stream: Stream

    def __enter__(self):
        return self._stream

    def __exit__(self):
        self._stream.synchronize()


class Event:
    _handle: _ref

    def record(self, stream=0):
        _request("device.event.record", None, self._handle, _stream_handle(stream))

    def synchronize(self):
        _request("device.event.synchronize", None, self._handle)

    def wait(self, stream=0):
        _request("device.event.wait", None, self._handle, _stream_handle(stream))

    def query(self):
        return _request("device.event.query", bool, self._handle)

    def elapsed_time(self, evtend):
        if not isinstance(evtend, Event):
            raise TypeError(f"elapsed_time takes an event, not {_name_of_type(evtend)}")
        return _request("device.event.elapsed", float, self._handle, evtend._handle)


def synchronize():
    default_stream().synchronize()


def stream():
    return Stream(_request("device.stream.new", _ref))


def default_stream():
    return Stream(_zeroed(_ref))


legacy_default_stream = default_stream
# A session has only one host thread, so its per-thread stream is the default one.
per_thread_default_stream = default_stream


def event(timing=True):
    return Event(_request("device.event.new", _ref))


def event_elapsed_time(evtstart, evtend):
    return evtstart.elapsed_time(evtend)


# Pins an array's memory, and returns its start address. Returns None if it is already pinned or cannot be.
def _pin(ary):
    if not isinstance(ary, ndarray):
        raise TypeError(f"only an array can be pinned, not {_name_of_type(ary)}")
    back, size = _extent(ary)
    start = _offset(_field(ary, 1), -back)
    return _cast(start, int) if _request("device.memory.pin", bool, _field(ary, 0), start, size) else None


def _unpin(start):
    if start is not None:
        _request("device.memory.unpin", None, start)


class _Pinned:
    _starts: tuple

    def __enter__(self):
        pass

    def __exit__(self):
        _map(_unpin, self._starts)


def pinned(*arylist):
    return _Pinned(_map(_pin, arylist))


def pinned_array(shape: Shape, dtype: Literal = float, strides=None, order: Literal = "C"):
    _refuse_strides(strides)
    array = numpy.empty(shape, dtype, order=order)
    _pin(array)
    return array


def pinned_array_like(ary):
    return _laid_out_like(pinned_array(ary.shape, ary.dtype, None, _order_like(ary)), ary)


# Mapped and managed arrays are pinned host arrays here, which each launch copies to the device and back.
def mapped_array(
    shape: Shape, dtype: Literal = float, strides=None, order: Literal = "C", stream=0, portable=False, wc=False
):
    return pinned_array(shape, dtype, strides, order)


def mapped_array_like(ary, stream=0, portable=False, wc=False):
    return pinned_array_like(ary)


def managed_array(
    shape: Shape, dtype: Literal = float, strides=None, order: Literal = "C", stream=0, attach_global=True
):
    return pinned_array(shape, dtype, strides, order)
