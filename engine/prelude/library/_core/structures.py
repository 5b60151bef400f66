# Structured arrays. A field is a view of the array, and a record is a reference to one of its items.

import _string_arrays
from _signatures import _Display


# An element type. It is made by `_structure`, and only copied.
class _Structure:
    # The name, the element type, the offset and the shape of each field.
    _fields: tuple
    _words: tuple


class void:
    _item: ndarray

    @property
    def dtype(self):
        return self._item.dtype

    def __len__(self):
        return len(_fields_of(self._item))

    def _get_field(self, key: Literal):
        if not _is_constant(key):
            return _map(lambda field: self._get_field(field[0]), _fields_of(self._item))[self._position_of(key)]
        view = self._item._get_field(self._name_of(key))
        return view[()] if view.ndim == 0 else view

    def _set_field(self, key: Literal, value):
        if not _is_constant(key):
            return self._set_at(self._position_of(key), value, 0)
        view = self._item._get_field(self._name_of(key))
        view[() if view.ndim == 0 else ...] = value

    def _set_at(self, position, value, at: Literal):
        if at == len(self) - 1 or position == at:
            self._set_field(at, value)
        else:
            self._set_at(position, value, at + 1)

    def _position_of(self, key):
        if _is_integer(key):
            return _position(key, len(self), "invalid index")
        names = self.dtype.names
        if key not in names:
            raise ValueError("no field of name " + key)
        return names.index(key)

    def __getitem__(self, key: Literal):
        return self._get_field(key)

    def __setitem__(self, key: Literal, value):
        self._set_field(key, value)

    def _name_of(self, key: Literal):
        return _fields_of(self._item)[key][0] if _is_integer(key) and _is_constant(key) else key

    def __eq__(self, other):
        _refuse_records(self._item, "comparing")

    def __bool__(self):
        _refuse_records(self._item, "testing")

    def __start__(self):
        _refuse_records(self._item, "iterating over")

    def __repr__(self):
        _refuse_records(self._item, "printing")


class _ArrayLike:
    def _get_field(self, name: Literal):
        if not _is_constant(name):
            _want_literal(name)
            raise UnsupportedError("the name of a field of an array must be a literal")
        _, element, offset, shape = _field_named(_fields_of(self), name)
        is_number = self.ndim == 0 and len(shape) == 0 and not _is_structure(element) and not _on_device()
        if (offset % _alignment(element) != 0 or self.itemsize % _alignment(element) != 0) and not is_number:
            raise UnsupportedError("the field " + name + " is not aligned; read it from each record, or use align=True")
        if self.ndim > 0 and self.itemsize % _size_of(element) != 0:
            raise UnsupportedError("a view of this field needs records whose size is a multiple of the field's")
        shape, order = _as_shape(shape), "C" if self.ndim == 0 else "A"
        strides = (*self.strides, *_dense_strides(shape, _size_of(element)))
        data, is_on_device = _offset(_field(self, 1), offset), not isinstance(self, ndarray)
        return _array(element, order, is_on_device, self, data, (*self.shape, *shape), strides)

    def _set_field(self, name: Literal, value):
        self._get_field(name)[...] = value


def _is_structure(element):
    return isinstance(_zeroed(element), _Structure)


def _alignment(element):
    model = _zeroed(element)
    return _size_of(
        _type_of(model._words[0] if _is_structure(element) else model.real if _is_complex(model) else model)
    )


def _holds_records(a):
    return isinstance(a, _ArrayLike) and _is_structure(_dtype(a))


def _refuse_records(a, action: Literal):
    if _holds_records(a) and _string_arrays.kind_of(_dtype(a)) is not None:
        raise UnsupportedError(action + " an array of strings is not supported; use its elements")
    if _holds_records(a):
        raise UnsupportedError(action + " records is not supported; use their fields")
    if _holds_times(a) and action != "comparing":
        raise UnsupportedError(action + " an array of times is not supported; use its elements, or view it as int64")


def _fields_of(a):
    return _zeroed(_dtype(a))._fields


def _field_named(fields, name: Literal):
    if len(fields) == 0:
        raise ValueError("no field of name " + name)
    return fields[0] if fields[0][0] == name else _field_named(fields[1:], name)


# Assigns field by field, which leaves the padding alone.
def _assign_records(a, value):
    source = value._item if isinstance(value, void) else value
    if _holds_records(source) and _same_type(_dtype(source), _dtype(a)):
        if source.ndim > 0:
            return _copy_elements(a, source)
        _map(lambda field: a._set_field(field[0], source._get_field(field[0])), _fields_of(a))
    elif _string_arrays.kind_of(_dtype(a)) is not None:
        _string_arrays.fill(a, source)
    elif isinstance(source, tuple) and len(source) == len(_fields_of(a)):
        _map(lambda field, item: a._set_field(field[0], item), _fields_of(a), source)
    elif _is_number(source):
        _map(lambda field: a._set_field(field[0], source), _fields_of(a))
    else:
        raise UnsupportedError("records take only a number, a tuple with an item for each field, or records like them")


def _structured_type(display, is_aligned: Literal):
    if not _is_constant(is_aligned):
        raise UnsupportedError("align must be a literal")
    return _structure(_map(_described_field, display._items), bool(is_aligned))


def _described_field(field: Literal):
    if not isinstance(field, tuple) or not 2 <= len(field) <= 3:
        raise TypeError("Field elements must be 2- or 3-tuples")
    kind, shape = field[1] if isinstance(field[1], tuple) else (field[1], field[2] if len(field) == 3 else ())
    return _static(field[0]), _element_type(kind), _static(0), _static(shape if isinstance(shape, tuple) else (shape,))
