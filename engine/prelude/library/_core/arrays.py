# An array's shape, memory and text. The compiler itself implements indexing with integers and slices.

import _bytes
import _string_arrays
import _times
import numpy as np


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
        return _product(_field(self, 2))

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


class ndarray(_ArrayLike, _Operators):
    def __new__(cls, shape: Shape, dtype: Literal = float):
        return _new_array(_as_shape(shape), _element_type(dtype))

    def __bool__(self):
        _guard(
            self.size != 0,
            ValueError,
            "The truth value of an empty array is ambiguous. Use `array.size > 0` to check that an array is not empty.",
        )
        _guard(
            self.size == 1,
            ValueError,
            "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()",
        )
        return bool(self[_repeated(self.ndim, 0)])

    def _scalar(self):
        if self.ndim != 0:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self[()]

    def __int__(self):
        return int(self._scalar())

    def __float__(self):
        return float(self._scalar())

    def __contains__(self, value):
        return np.any(self == value)

    # Native arrays have no identity, so `is` compares their fields. Equal fields prove identity unless either array may
    # be a view, which is refused. Numba compares only the fields.
    def __is__(self, other):
        if not self._is_same_view(other):
            return False
        if not _is_numba():
            self._require_identity()
        return True

    def _require_identity(self):
        is_original = not _is_speculative() and not _may_be_view(self) and self._spans_memory()
        _guard(is_original, UnsupportedError, "whether two equal views of an array are one object is not known")

    def _spans_memory(self):
        return self.nbytes + _PADDING == _length(_field(self, 0))

    def _is_same_view(self, other):
        return (
            _same_type(_dtype(self), _dtype(other))
            and self.ndim == other.ndim
            and _op("eq", _field(self, 1), _field(other, 1))
            and self.shape == other.shape
            and self.strides == other.strides
        )

    def __str__(self):
        return self._text(False)

    def __repr__(self):
        return self._text(True)

    def __format__(self, spec):
        if self.ndim == 0:
            return format(self[()], spec)
        _guard(len(spec) == 0, TypeError, "unsupported format string passed to numpy.ndarray.__format__")
        return str(self)

    def _text(self, as_repr):
        element = _dtype(self)
        _refuse_records(self, "printing")
        if _holds_halves(self):
            raise UnsupportedError("printing an array of float16 is not supported; use astype(np.float32) or tolist()")
        kind = 100 if element is complex64 else 101 if element is complex128 else _scalar_kind(element)
        text = _rt.array_to_str(_field(self, 1), kind, self.ndim, _spill((*self.shape, *self.strides)), as_repr)
        _keep_alive(self)
        return text

    @property
    def flags(self):
        return flagsobj(self._is_dense(), self.T._is_dense(), not _is_read_only(self))

    @property
    def ctypes(self):
        if not _is_numba():
            raise UnsupportedError("ndarray.ctypes is supported only under Numba's decorators")
        return _ctypes(self)

    # Whether the array is C-contiguous.
    def _is_dense(self):
        if _order(self) == "C":
            return True
        dense = _dense_strides(self.shape, self.itemsize)
        return self.size == 0 or _all(
            _map(lambda n, own, wanted: n == 1 or own == wanted, self.shape, self.strides, dense)
        )

    def _is_fortran(self):
        return self.T._is_dense() and not self._is_dense()

    # A view of the same memory, starting `skipped` bytes after this array.
    def _view(self, shape: Shape, strides, order: Literal = "A", skipped=0):
        return _array(_dtype(self), order, False, self, _offset(_field(self, 1), skipped), shape, strides)

    @_attr.may_view
    def view(self, dtype: Literal = None):
        if dtype is None:
            return self
        element = _element_type(dtype)
        shape, strides, size = self.shape, self.strides, _size_of(element)
        if size != self.itemsize:
            if self.ndim == 0:
                raise ValueError("Changing the dtype of a 0d array is only supported if the itemsize is unchanged")
            is_dense = strides[-1] == self.itemsize or shape[-1] <= 1
            _guard(is_dense, ValueError, "To change to a dtype of a different size, the last axis must be contiguous")
            count, spare = divmod(shape[-1] * self.itemsize, size)
            _guard(
                spare == 0,
                ValueError,
                _paraphrase("the size of the new dtype must divide the bytes of the array's last axis"),
            )
            shape, strides = (*shape[:-1], count), (*strides[:-1], size)
        if element is bool_ and _dtype(self) is not bool_:
            raise UnsupportedError("viewing numbers as bools is not supported; use astype(bool)")
        order = "A" if size != self.itemsize and _order(self) == "F" else _order(self)
        return _array(element, order, False, self, _field(self, 1), shape, strides)

    def _part(self, index: Literal):
        part = _real_type(_dtype(self))
        data = _offset(_field(self, 1), index * _size_of(part))
        return _array(part, "A", False, self, data, self.shape, self.strides)

    @property
    def real(self):
        return self._part(0) if _holds_complex(self) else self

    @property
    def imag(self):
        return self._part(1) if _holds_complex(self) else _with_access(np.zeros_like(self), True)

    def tobytes(self):
        return _bytes.of_array(self)

    def item(self, *index):
        _refuse_records(self, "making a tuple of")
        if len(index) == 0:
            _guard(self.size == 1, ValueError, "can only convert an array of size 1 to a Python scalar")
            return _to_python(self[_repeated(self.ndim, 0)])
        if len(index) == 1 and not isinstance(index[0], tuple) and self.ndim != 1:
            return _to_python(self.flat[index[0]])
        return _to_python(self[index[0] if len(index) == 1 else index])

    def tolist(self):
        _refuse_records(self, "making a list of")
        if self.ndim == 0:
            return _to_python(self[()])
        return [self[i, ...].tolist() for i in range(len(self))]

    def fill(self, value):
        self._assign(value._scalar() if isinstance(value, ndarray) else value)

    def astype(self, dtype: Literal, order: Literal = "K", copy: Literal = True):
        element = _element_type(dtype)
        if not _same_type(element, _dtype(self)) and (_is_structure(element) or _holds_records(self)):
            raise UnsupportedError("converting records is not supported; use their fields")
        if _holds_times(self) or _is_time(_zeroed(element)):
            return self._with_times(element, order, copy)
        if not copy and element is _dtype(self) and order == "K":
            return self
        if order == "A" and _is_permuted(self):
            return self.astype(element, "F") if self._is_fortran() else self.astype(element, "C")
        return _elementwise(None, element, (self,), _new_order(order, self))

    def _with_times(self, element, order: Literal, copy: Literal):
        if not copy and _same_type(element, _dtype(self)) and order == "K":
            return self
        converted = np.empty_like(self, element, order)
        _times.assign(converted, self)
        return converted

    def copy(self, order: Literal = "C"):
        if order == "A" or _holds_times(self):
            return self.astype(_dtype(self), order)
        return _elementwise(None, _dtype(self), (self,), _new_order(order, self))

    def _fetch(self):
        return _string_arrays.fetch(self) if _string_arrays.kind_of(_dtype(self)) is not None else void(self)

    def _assign(self, value):
        element = _dtype(self)
        if _is_structure(element):
            _assign_records(self, value)
        elif _holds_times(self) or _holds_times(value):
            _times.assign(self, value)
        elif _holds_records(value):
            _refuse_records(value, "converting")
        elif _is_number(value):
            _elementwise(None, element, (_as_element(value, element),), self)
        elif not isinstance(value, ndarray):
            self._assign(np.array(value, element))
        elif value.ndim > self.ndim:
            if len(value) != 1:
                raise ValueError(f"could not broadcast input array from shape {value.shape} into shape {self.shape}")
            self._assign(value[0, ...])
        else:
            _elementwise(None, element, (value,), self)


class _ctypes:
    _array: ndarray

    @property
    def data(self):
        return _cast(_field(self._array, 1), uint64)


class flagsobj:
    c_contiguous: bool
    f_contiguous: bool
    writeable: bool

    @property
    def contiguous(self):
        return self.c_contiguous

    def __getitem__(self, name):
        if name == "WRITEABLE" or name == "W":
            return self.writeable
        if name != "C_CONTIGUOUS" and name != "C" and name != "F_CONTIGUOUS" and name != "F":
            raise UnsupportedError(f"the flag {name} is not supported")
        return self.c_contiguous if name[0] == "C" else self.f_contiguous


# The array after `a.shape = shape`.
def _with_shape(a, shape: Shape):
    reshaped = np.reshape(a, shape)
    _guard(
        _op("eq", _field(reshaped, 1), _field(a, 1)),
        AttributeError,
        "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape.",
    )
    return reshaped


def _copy_elements(to, source):
    if _holds_times(to) or _holds_times(source):
        return _times.assign(to, source)
    _elementwise(None, _dtype(to), (source,), to)


# Resolves `order=` for a new array based on `model`. Returns "C", "F", or "K" to follow the model's strides.
def _new_order(order: Literal, model=None):
    if not _is_constant(order):
        raise UnsupportedError("order must be a literal")
    if order == "C" or order == "F":
        return order
    if order != "K" and order != "A" or model is None:
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got '{order}')")
    return "F" if _order(model) == "F" else "K" if _is_permuted(model) else "C"


def _repeated(count: Literal, item):
    return _map(lambda _: item, _indices(count))


def _product(lengths):
    return _fold(lambda size, length: _op("mul", size, length), lengths, 1)


def _holds_complex(a):
    return isinstance(_zeroed(_dtype(a)), complexfloating)


def _as_shape(shape: Shape):
    if isinstance(shape, (list, vartuple, ndarray)):
        raise UnsupportedError("this must be an int or a tuple, since a list's length is not known when compiling")
    return _map(_index, shape) if isinstance(shape, tuple) else (_index(shape),)


# Converts a sequence of lengths to a shape. Its length is unknown until run time, so the type is a union of tuples.
def _as_any_tuple(lengths, most: Literal = 4):
    if isinstance(lengths, ndarray) and lengths.ndim == 0:
        return lengths[()]
    if most == 0 or len(lengths) == most:
        message = "a shape of {} axes must be a tuple, since a list's length is not known when compiling"
        _guard(len(lengths) == most, UnsupportedError, message, len(lengths))
        return _map(lambda axis: _index(lengths[axis]), _indices(most))
    return _as_any_tuple(lengths, most - 1)


def _as_any_index(items, most: Literal):
    if most == 0 or len(items) == most:
        message = "an index of {} items, more than the array has axes, must be a tuple that is written out"
        _guard(len(items) == most, UnsupportedError, message, len(items))
        return _map(lambda axis: items[axis], _indices(most))
    return _as_any_index(items, most - 1)


def _dense_strides(shape: Shape, itemsize):
    if len(shape) == 0:
        return ()
    outer = _op("mul", itemsize, shape[-1] if shape[-1] > 0 else 1)
    return (*_dense_strides(shape[:-1], outer), itemsize)


def _grow(size, length):
    _guard(length >= 0, ValueError, "negative dimensions are not allowed")
    _guard(not _overflows("mul", size, length), ValueError, "array is too big")
    return _op("mul", size, length)


def _size_in_bytes(shape: Shape, element):
    return _fold(_grow, shape, _size_of(element))


_PADDING = 48


# Allocates a zeroed array in C order. It starts on a cache line, so that vector accesses never straddle two lines.
def _new_array(shape: Shape, element):
    return _array_in(_buffer(uint8, _op("add", _size_in_bytes(shape, element), _PADDING)), shape, element)


# As `_new_array` without the zeroing, for a caller that sets every element.
def _unset_array(shape: Shape, element):
    if _on_device():
        return _new_array(shape, element)
    return _array_in(_rt.allocate_bytes(_op("add", _size_in_bytes(shape, element), _PADDING)), shape, element)


def _array_in(memory, shape: Shape, element):
    padding = _op("and", _op("sub", 0, _cast(_data(memory), int)), 63)
    return _array(
        element, "C", False, memory, _offset(_data(memory), padding), shape, _dense_strides(shape, _size_of(element))
    )
