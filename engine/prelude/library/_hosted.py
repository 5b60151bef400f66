# Support code for the Python package: it completes containers that were copied from CPython, and supplies the names
# that compiled decorators, loops and proxies refer to.

import _records
import numba.cuda as cuda
import numba.types as types
import numpy as np
from _signatures import _Display, _read_signatures
from _vectorize import DUFunc
from numba import _jitted


# Builds the hash table of a dict or set, after the host has stored its keys and values consecutively.
def index(table):
    keys = table._keys
    if isinstance(table, dict):
        for entry in range(table._used):
            table._marks[entry] = _mark(keys[entry])
        table._rebuild()
    else:
        table._keys = _buffer(table.T, 0)
        for at in range(_length(keys)):
            table._insert(keys[at])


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
def set_item(container, index, value):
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
