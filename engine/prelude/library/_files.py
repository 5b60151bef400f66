# NumPy's binary files. A file's dtype and dimensions are known only at run time, so `load` returns a union of array
# types. A global that is assigned the result has the actual type in later statements.

import numpy as np
from _matrices import _flat, _kind_of, _lend

__attrs__ = [_attr.stand_in]


_MAX_DIMENSIONS = 6


def _path(file, suffix=""):
    if not isinstance(file, str):
        raise UnsupportedError(f"a file must be given by its name, not as a {_name_of_type(file)}")
    return file if file.endswith(suffix) else file + suffix


# Passes an array's elements, shape and order to a runtime routine.
def _lend_for_saving(routine, array, *others):
    a = np.asarray(array)
    is_fortran = a._is_fortran()
    _lend(routine, (_flat(a.T if is_fortran else np._dense(a)),), str(a.shape), is_fortran, *others)


def save(file, arr, allow_pickle=True):
    _lend_for_saving(_rt.npy_save, arr, _path(file, ".npy"))


def _save_archive(file, is_compressed, arrays, named):
    members = _rt.npz_new()

    def add(name, array):
        _lend_for_saving(_rt.npz_add, array, members, name)

    _map(lambda pair: add(*pair), _pairs(named))
    _map(lambda at, array: add(f"arr_{at}", array), _indices(len(arrays)), arrays)
    _rt.npz_save(members, _path(file, ".npz"), is_compressed)


def savez(file, *args, allow_pickle=True, **kwds):
    _save_archive(file, False, args, kwds)


def savez_compressed(file, *args, allow_pickle=True, **kwds):
    _save_archive(file, True, args, kwds)


def load(file, mmap_mode=None, allow_pickle=False):
    if mmap_mode is not None:
        _guard(mmap_mode == "r" or mmap_mode == "c", UnsupportedError, "writing through a memory map is not supported")
    path = _path(file)
    if not _rt.is_npz(path):
        return _loaded(_rt.npy_load(path))
    archive = _rt.npz_open(path)
    return NpzFile(archive, path, [_rt.npz_name(archive, i) for i in range(_rt.npz_count(archive))])


def _loaded(npy):
    (kind, width), (ndim, is_fortran) = _rt.npy_type(npy), _rt.npy_layout(npy)
    too_many = "loading an array of {} dimensions is not supported; the most is {}"
    _guard(ndim <= _MAX_DIMENSIONS, UnsupportedError, too_many, ndim, _MAX_DIMENSIONS)
    lengths = _map(lambda axis: _rt.npy_length(npy, axis) if axis < ndim else 1, _indices(_MAX_DIMENSIONS))
    memory = _flat(_new_array((*lengths, width), uint8))
    _lend(_rt.npy_copy, (memory,), npy)
    which = _map(lambda element: (_kind_of(element), _size_of(element)), _ELEMENT_TYPES).index((kind, width))
    return _shaped(memory, which, width, lengths, ndim, is_fortran)


def _shaped(memory, which, width, lengths, ndim, is_fortran):
    if len(lengths) > 0 and ndim < len(lengths):
        return _shaped(memory, which, width, lengths[:-1], ndim, is_fortran)
    element, data = _ELEMENT_TYPES[which], _field(memory, 1)
    if len(lengths) > 1 and is_fortran:
        return _array(element, "F", False, memory, data, lengths, _dense_strides(lengths[::-1], width)[::-1])
    return _array(element, "C", False, memory, data, lengths, _dense_strides(lengths, width))


class NpzFile(sequence):
    _archive: _ref
    _path: str
    files: list

    def __len__(self):
        return len(self.files)

    def __item__(self, index):
        return self.files[index]

    def __contains__(self, key):
        return key in self.files or isinstance(key, str) and key.removesuffix(".npy") in self.files

    def __getitem__(self, key):
        if key not in self:
            raise KeyError(f"{key} is not a file in the archive")
        at = self.files.index(key if key in self.files else key.removesuffix(".npy"))
        return _loaded(_rt.npz_load(self._archive, at, self._path))

    def get(self, key, default=None, /):
        return self[key] if key in self else default

    def keys(self):
        return KeysView(self)

    def values(self):
        return (self[name] for name in self.files)

    def items(self):
        return ((name, self[name]) for name in self.files)

    # Nothing to do: the file closes when the last reference to it is dropped.
    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self):
        pass

    def __repr__(self):
        return f"NpzFile {self._path!r} with keys: {', '.join(self.files[:5])}{'...' if len(self) > 5 else ''}"


class KeysView(sequence):
    _mapping: NpzFile

    def __len__(self):
        return len(self._mapping)

    def __item__(self, index):
        return self._mapping.files[index]

    def __repr__(self):
        return f"KeysView({self._mapping!r})"
