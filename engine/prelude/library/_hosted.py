# Support code for the Python package: it completes containers that were copied from CPython, and supplies the names
# that compiled decorators, loops and proxies refer to.

import _bytes
import _foreign
import _jitclass
import _lapack
import _records
import _stand_ins
import _stencil
import numba.cuda as cuda
import numba.types as types
import numpy as np
from _guvectorize import GUFunc
from _signatures import _Display, _read_signatures
from _ufunc_loops import CoreLoop, ElementLoop
from _vectorize import DUFunc
from numba import _jitted


# Completes a dict whose keys and values the host has stored consecutively, or a set that has the slots of CPython's.
# Returns whether the keys keep their order. A set's do not if their hashes differ here.
def index(table):
    keys = table._keys
    if isinstance(table, dict):
        for entry in range(table._used):
            table._marks[entry] = _mark(keys[entry])
        table._rebuild()
        return True
    marks = table._marks
    if _has_own_marks(keys, marks):
        return True
    table._size, table._filled, table._marks, table._keys = 0, 0, _buffer(int, 0), _buffer(table.T, 0)
    for at in range(_length(marks)):
        if _is_key(marks[at]):
            table._insert(keys[at])
    return False


def _has_own_marks(keys, marks):
    for at in range(_length(marks)):
        if _is_key(marks[at]) and _mark(keys[at]) != marks[at]:
            return False
    return True


# Iterates over up to `count` items of a sequence from `start`. As in Python, the sequence may be resized meanwhile.
def part(items, start, count):
    return _Part(items, start, start + count)


class _Part(sequence):
    _items: object
    _start: int
    _stop: int

    def __start__(self):
        return self._start

    def __more__(self, index):
        return index < self._stop and index < len(self._items)

    def __item__(self, index):
        return self._items.__item__(index)


# The host can compile only expressions, so these provide item assignment, deletion and slice objects.
def set_item(container, index: Literal, value):
    container[index] = value


def delete_item(container, index):
    del container[index]


class _IndexOf:
    def __getitem__(self, index: Literal):
        return index


index_of = _IndexOf()


def enumerated(items, start):
    return _enumerate_view(items, start)


def zipped(*iterables):
    return _zip_view(*iterables)


# One of CPython's files, which is written when the transaction commits. Number 0 is `sys.stdout`.
class _Writer:
    _number: int
    _is_binary: bool

    @_attr.prints
    def write(self, data, /):
        if not self._is_binary and not isinstance(data, str):
            raise UnsupportedError(f"writing a {_name_of_type(data)} to a text file is not supported")
        text = _bytes.text_of(data) if self._is_binary else data
        _rt.write_later(self._number, text, False)
        return len(text)

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

    def flush(self):
        _rt.write_later(self._number, "", True)


def device_address(array):
    return _cast(_field(array, 1), int) if array.size > 0 else 0


def device_number(array):
    return _request("device.query.home", int, _field(array, 0))


# A device array over another library's memory. `keeper` is a host array whose base owns that memory.
def borrowed_array(keeper, address, shape, strides, dtype: Literal, order: Literal, must_wait):
    element = _element_type(dtype)
    model = _array(element, order, False, _zeroed(_ref), _cast(address, _ptr), shape, strides)
    if model.size == 0:
        return cuda.device_array(shape, element)._like(model)
    back, size = cuda._extent(model)
    owner = _request("device.memory.borrow", _ref, _field(keeper, 0), address - back, size, int(must_wait))
    return _array(element, order, True, owner, _field(model, 1), shape, strides)


kernel_limits = cuda._limits
ptx_of = cuda._ptx_of


# These take a name that may start with an underscore, which the package's own expressions may not use.
def field_of(instance, name: Literal):
    return instance._get_field(name)


def set_field(instance, name: Literal, value):
    instance._set_field(name, value)


# Arguments of a signature's types, for a call that is compiled and never run.
def examples(signature):
    return _map(lambda kind: _zeroed(types._declared_type(kind)), signature.args)


def result_of(function, signature):
    return types._describe(_returned_type(function, *_map(lambda kind: kind._type, signature.args)))


# One of Python's callables that has an `@overload`, and no code here. The number tells those of one name apart.
class _Overloaded:
    _number: int
    _name: str

    def __call__(self, *arguments, **named):
        raise UnsupportedError(self._name + " is a library's function, whose overloads apply only under @njit")


# A function's reference to itself, through its own closure or another's.
class _Recursion:
    _module: object

    def __call__(self, *arguments, **named):
        return _class_member(self._module, "function", None)(*arguments, **named)
