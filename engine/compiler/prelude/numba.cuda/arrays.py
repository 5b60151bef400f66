# To the host a device array is only a handle: its data field is an address on the device.


class DeviceNDArray(_ArrayLike):
    def __repr__(self):
        return f"<DeviceNDArray shape={self.shape} dtype={self.dtype}>"

    # The distance back to the first byte of any element, and the bytes from there to the last.
    def _extent(self):
        reaches = _map(lambda length, stride: (length - 1) * stride, self.shape, self.strides)
        back = _fold(lambda total, reach: total - min(reach, 0), reaches, 0)
        size = _fold(lambda total, reach: total + abs(reach), reaches, self.itemsize)
        return (back, size) if self.size > 0 else (0, 0)

    def _copy(self, direction: Literal, mirror):
        back, size = self._extent()
        _request(
            direction, None, _field(self, 0), _offset(_field(self, 1), -back), _offset(_field(mirror, 1), -back), size
        )
        _keep_alive(mirror)

    # A host array with the same strides and contents.
    def _mirror(self):
        back, size = self._extent()
        memory = _buffer(uint8, size)
        mirror = _array(
            _dtype(self), _order(self), False, memory, _offset(_data(memory), back), self.shape, self.strides
        )
        self._copy("device.download", mirror)
        return mirror

    def _check_matches(self, other):
        if not isinstance(other, _ArrayLike) or not _same_type(_dtype(self), _dtype(other)):
            raise TypeError(f"cannot copy between a {_name_of_type(self)} and a {_name_of_type(other)}")
        if self.shape != other.shape:
            raise ValueError(f"incompatible shape: {self.shape} vs. {other.shape}")

    def reshape(self, *shape):
        if _order(self) != "C":
            raise NotImplementedError("operation requires copying")
        # A host array of this size that has no memory works out the shape.
        model = _array(_dtype(self), "C", False, _zeroed(_ref), _field(self, 1), self.shape, self.strides)
        model = model.reshape(*shape)
        return _array(_dtype(self), "C", True, _field(self, 0), _field(self, 1), model.shape, model.strides)

    def ravel(self):
        return self.reshape(self.size)

    def _fetch(self):
        return self._mirror()[()]

    def _assign(self, value):
        mirror = self._mirror()
        mirror._assign(value.copy_to_host() if isinstance(value, DeviceNDArray) else value)
        self._copy("device.upload", mirror)

    def copy_to_host(self, ary=None, stream=0):
        if ary is None:
            return self._mirror() if _order(self) == "C" else self._mirror().copy()
        self._check_matches(ary)
        _copy_elements(ary, self._mirror())
        return ary

    def copy_to_device(self, ary, stream=0):
        self._check_matches(ary)
        if _order(self) == "C" and _order(ary) == "C" and isinstance(ary, ndarray):
            self._copy("device.upload", ary)
        else:
            self._assign(ary)


def device_array(shape, dtype: Literal = float, *, stream=0):
    shape, element = _as_shape(shape), _element_type(dtype)
    owner, address = _request("device.allocate", tuple[_ref, _ptr], _size_in_bytes(shape, element))
    return _array(element, "C", True, owner, address, shape, _dense_strides(shape, _size_of(element)))


def device_array_like(ary, stream=0):
    return device_array(ary.shape, ary.dtype)


def to_device(obj, stream=0):
    if not isinstance(obj, ndarray):
        raise TypeError(f"to_device takes an array, not {_name_of_type(obj)}")
    copy = device_array_like(obj)
    copy.copy_to_device(obj if _order(obj) == "C" else obj.copy())
    return copy
