# Arrays: their shape, their memory and their text. Indexing with integers and slices is the compiler's.


class _ArrayLike(sequence):
    @property
    def shape(self):
        return _field(self, 2)

    @property
    def strides(self):
        return _field(self, 3)

    @property
    def ndim(self):
        return len(_field(self, 2))

    @property
    def size(self):
        return _fold(lambda size, length: _op("mul", size, length), _field(self, 2), 1)

    @property
    def dtype(self):
        return dtype(_dtype(self))

    @property
    def itemsize(self):
        return _size_of(_dtype(self))

    @property
    def nbytes(self):
        return self.size * self.itemsize

    def __len__(self):
        if self.ndim == 0:
            raise TypeError("len() of unsized object")
        return _field(_field(self, 2), 0)


class ndarray(_ArrayLike):
    def __new__(cls, shape, dtype: Literal = float):
        return _new_array(_as_shape(shape), _element_type(dtype))

    def __bool__(self):
        if self.size != 1:
            raise ValueError(
                "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()"
            )
        return bool(self[_map(lambda _: 0, self.shape)])

    def __getitem__(self, index):
        if _is_real(index):
            raise IndexError("only integers, slices, ellipsis, None and integer or boolean arrays are valid indices")
        raise UnsupportedError(f"indexing an array with a {_name_of_type(index)} is not supported")

    def __setitem__(self, index, value):
        self.__getitem__(index)

    def __is__(self, other):
        same_type = _same_type(_dtype(self), _dtype(other)) and self.ndim == other.ndim
        return (
            same_type
            and _op("eq", _field(self, 1), _field(other, 1))
            and self.shape == other.shape
            and self.strides == other.strides
        )

    def __str__(self):
        return self._text(False)

    def __repr__(self):
        return self._text(True)

    def _text(self, as_repr):
        extents = _spill((*self.shape, *self.strides))
        text = _rt.array_to_str(_field(self, 1), _scalar_kind(_dtype(self)), self.ndim, extents, as_repr)
        _keep_alive(self)
        return text

    def fill(self, value):
        if _order(self) != "A":
            element, data = _as_element(value, _dtype(self)), _field(self, 1)
            for i in range(self.size):
                _store(_offset(data, _op("mul", i, _size_of(_dtype(self)))), element, "array")
            _keep_alive(self)
        else:
            for i in range(len(self)):
                self[i] = value

    def astype(self, dtype: Literal):
        converted = _new_array(self.shape, _element_type(dtype))
        _copy_elements(converted, self)
        return converted

    def copy(self):
        return self.astype(_dtype(self))

    def _assign(self, value):
        if not isinstance(value, ndarray):
            self.fill(value)
        elif value.shape == self.shape:
            # The two may overlap.
            _copy_elements(self, value.copy())
        else:
            raise UnsupportedError("assigning an array of another shape, which needs broadcasting, is not supported")


def _copy_elements(to, source):
    if to.ndim == 0:
        to[()] = _cast(source[()], _dtype(to))
    else:
        for i in range(len(to)):
            _copy_elements(to[i, ...], source[i, ...])


def _as_shape(shape):
    if isinstance(shape, list):
        raise UnsupportedError("a shape must be an int or a tuple, since a list's length is not known when compiling")
    return _map(_index, shape) if isinstance(shape, tuple) else (_index(shape),)


def _dense_strides(shape, itemsize):
    if len(shape) == 0:
        return ()
    outer = _op("mul", itemsize, shape[-1] if shape[-1] > 0 else 1)
    return (*_dense_strides(shape[:-1], outer), itemsize)


def _grow(size, length):
    _guard(length >= 0, ValueError, "negative dimensions are not allowed")
    _guard(not _overflows("mul", size, length), ValueError, "array is too big")
    return _op("mul", size, length)


def _size_in_bytes(shape, element):
    return _fold(_grow, shape, _size_of(element))


# A zeroed array in C order. Its elements start on a cache line, so that vectors of them never straddle two.
def _new_array(shape, element):
    memory = _buffer(uint8, _op("add", _size_in_bytes(shape, element), 48))
    padding = _op("and", _op("sub", 0, _cast(_data(memory), int)), 63)
    return _array(
        element, "C", False, memory, _offset(_data(memory), padding), shape, _dense_strides(shape, _size_of(element))
    )
