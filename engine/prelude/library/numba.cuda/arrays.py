# On the host, a device array is only a handle: its data pointer is a device address.

from _offload import _unravel


# An array's span in memory: the bytes by which it extends before its data pointer, and its total size.
def _extent(a):
    reaches = _map(lambda length, stride: (length - 1) * stride, a.shape, a.strides)
    back = _fold(lambda total, reach: total - min(reach, 0), reaches, 0)
    size = _fold(lambda total, reach: total + abs(reach), reaches, a.itemsize)
    return (back, size) if a.size > 0 else (0, 0)


def _order_like(a):
    return "F" if _order(a) == "F" else "C"


# The strides of a dense array whose axes are in the same order in memory as those of `a`.
def _strides_like(a):
    def is_inside(inner, outer):
        return (abs(a.strides[inner]), -inner) < (abs(a.strides[outer]), -outer)

    def stride(axis):
        return _product(_map(lambda it: a.shape[it] if is_inside(it, axis) else 1, _indices(a.ndim))) * a.itemsize

    return _map(stride, _indices(a.ndim))


# Whether two arrays of the same shape are contiguous in the same order.
def _lie_alike(a, b):
    return _order(a) == _order(b) and _order(a) != "A"


def _refuse_strides(strides):
    if strides is not None:
        raise UnsupportedError("strides cannot be chosen; use order, or take a view")


class DeviceNDArray(_ArrayLike, _Operators):
    def __repr__(self):
        return f"<DeviceNDArray shape={self.shape} dtype={self.dtype}>"

    def _copy(self, direction: Literal, mirror, stream=0):
        back, size = _extent(self)
        here, there = _offset(_field(mirror, 1), -back), _offset(_field(self, 1), -back)
        _request(direction, None, _field(self, 0), there, here, size, _stream_handle(stream), _field(mirror, 0))

    # A host array with the same strides.
    def _blank_mirror(self):
        back, size = _extent(self)
        memory = _buffer(uint8, size)
        return _array(_dtype(self), _order(self), False, memory, _offset(_data(memory), back), self.shape, self.strides)

    def _mirror(self, stream=0):
        mirror = self._blank_mirror()
        self._copy("device.memory.download", mirror, stream)
        return mirror

    # Has the sanitizer report an element that nothing has written.
    def _check_written(self):
        if _holds_records(self):
            _map(lambda field: self._get_field(field[0])._check_written(), _fields_of(self))
        else:
            _request("device.memory.check_written", None, self)

    # A host array with this layout that must never be read. It is used to compute the layouts of views.
    def _model(self):
        return _array(_dtype(self), _order(self), False, _zeroed(_ref), _field(self, 1), self.shape, self.strides)

    def _like(self, model):
        return _array(_dtype(model), _order(model), True, _field(self, 0), _field(model, 1), model.shape, model.strides)

    def _check_matches(self, other):
        if not isinstance(other, _ArrayLike) or not _same_type(_dtype(self), _dtype(other)):
            raise TypeError(f"cannot copy between a {_name_of_type(self)} and a {_name_of_type(other)}")
        if self.shape != other.shape:
            raise ValueError(f"incompatible shape: {self.shape} vs. {other.shape}")

    def __array__(self):
        return self.copy_to_host()

    @property
    def alloc_size(self):
        return _extent(self)[1]

    # The stream that its operations default to.
    stream = 0

    @property
    def flags(self):
        return self._model().flags

    def is_c_contiguous(self):
        return self.flags.c_contiguous

    def is_f_contiguous(self):
        return self.flags.f_contiguous

    @_attr.may_view
    def reshape(self, *shape: Shape):
        if not self.is_c_contiguous():
            raise NotImplementedError("operation requires copying")
        return self._like(self._model()._view(self.shape, self.strides, "C").reshape(*shape))

    @_attr.may_view
    def ravel(self, *, stream=0):
        return self.reshape(self.size)

    @_attr.may_view
    def squeeze(self, axis: Literal = None, stream=0):
        return self._like(self._model().squeeze(axis))

    @_attr.may_view
    def view(self, dtype: Literal):
        return self._like(self._model().view(dtype))

    # Returns a copy, as in Numba.
    @_attr.may_view
    def transpose(self, axes=None):
        source = self._like(self._model().transpose(axes))
        copy = device_array(source.shape, source.dtype)
        if copy.size > 0:
            _launch(_gather_one, _launch_configuration((copy.size + 127) // 128, 128), source, copy.ravel())
        return copy

    @property
    def T(self):
        return self.transpose()

    def split(self, section, stream=0):
        if self.ndim != 1:
            raise ValueError("only support 1d array")
        return iter([self[start : start + section] for start in range(0, len(self), section)])

    # Nothing to record: a copy without a stream waits for all streams.
    def bind(self, stream=0):
        return self

    def _fetch(self):
        self._check_written()
        return self._mirror()[()]

    def _assign(self, value, stream=0):
        mirror = self._mirror(stream) if _order(self) == "A" else self._blank_mirror()
        mirror._assign(value._mirror(stream) if isinstance(value, DeviceNDArray) else value)
        self._copy("device.memory.upload", mirror, stream)

    def copy_to_host(self, ary=None, stream=0):
        _drives_device()
        self._check_written()
        if ary is None:
            return self._mirror(stream).copy() if _order(self) == "A" else self._mirror(stream)
        self._check_matches(ary)
        if not isinstance(ary, ndarray):
            raise TypeError("copy_to_host copies to a host array; use copy_to_device for this one")
        if _lie_alike(self, ary):
            self._copy("device.memory.download", ary, stream)
        else:
            _copy_elements(ary, self._mirror(stream))
        return ary

    def copy_to_device(self, ary, stream=0):
        _drives_device()
        self._check_matches(ary)
        if _lie_alike(self, ary) and isinstance(ary, ndarray):
            self._copy("device.memory.upload", ary, stream)
        elif _lie_alike(self, ary) and _op("ne", _field(self, 0), _field(ary, 0)):
            places = _field(self, 0), _field(self, 1), _field(ary, 0), _field(ary, 1)
            _request("device.memory.duplicate", None, *places, self.nbytes, _stream_handle(stream))
        else:
            self._assign(ary, stream)


def _gather_one(source, flat):
    thread = grid(1)
    if thread < len(flat):
        flat[thread] = source[_unravel(thread, source.shape)]


def device_array(shape: Shape, dtype: Literal = float, strides=None, order: Literal = "C", stream=0):
    _drives_device()
    _refuse_strides(strides)
    shape, element, order = _as_shape(shape), _element_type(dtype), _new_order(order)
    owner, address = _request("device.memory.allocate", tuple[_ref, _ptr], _size_in_bytes(shape, element))
    size = _size_of(element)
    strides = _dense_strides(shape[::-1], size)[::-1] if order == "F" else _dense_strides(shape, size)
    return _array(element, order, True, owner, address, shape, strides)


def device_array_like(ary, stream=0):
    return _laid_out_like(_dense_like(ary), ary)


# Gives a new dense array the order of another's axes.
def _laid_out_like(dense, ary):
    if _order(ary) != "A" or ary.ndim < 2:
        return dense
    owner, data, is_on_device = _field(dense, 0), _field(dense, 1), isinstance(dense, DeviceNDArray)
    return _array(_dtype(ary), "P", is_on_device, owner, data, ary.shape, _strides_like(ary))


def _dense_like(ary):
    return device_array(ary.shape, ary.dtype, None, _order_like(ary))


def to_device(obj, stream=0, copy=True, to=None):
    if isinstance(obj, DeviceNDArray) and to is None:
        return obj
    source = obj if isinstance(obj, _ArrayLike) else numpy.asarray(obj)
    target = _dense_like(source) if to is None else to
    if copy:
        target.copy_to_device(source, stream)
    return target


def is_cuda_array(obj):
    return isinstance(obj, DeviceNDArray)


def as_cuda_array(obj, sync=True):
    if not is_cuda_array(obj):
        raise TypeError("*obj* doesn't implement the cuda array interface.")
    return obj


# Wrappers for a kernel's arguments. The kernel's stores to an `In` array are not copied back.
def In(value):
    return to_device(value)


def InOut(value):
    return value


Out = InOut


def carray(ptr, shape: Shape, dtype: Literal = None):
    if not isinstance(ptr, _Pointer) or dtype is not None and not _same_type(_element_type(dtype), ptr._element):
        raise TypeError("carray takes a CPointer, and perhaps the type that it points to")
    return ptr._as_array(_as_shape(shape))


def farray(ptr, shape: Shape, dtype: Literal = None):
    return carray(ptr, _as_shape(shape)[::-1], dtype).T
