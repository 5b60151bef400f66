# The operators and methods of arrays and NumPy scalars. Each forwards to a NumPy function.

import _times
import numpy as np


def _is_array_like(x):
    return isinstance(x, (_ArrayLike, list, tuple, vartuple, range)) or _is_number(x) or _has_member(x, "__array__")


def _forward(ufunc):
    def operate(self, other):
        return np._operate(ufunc, self, other) if _is_array_like(other) else NotImplemented

    return operate


def _reflected(ufunc):
    def operate(self, other):
        return np._operate(ufunc, other, self) if _is_array_like(other) else NotImplemented

    return operate


def _in_place(ufunc):
    def operate(self, other):
        return ufunc._apply((self, other), self) if _is_array_like(other) else NotImplemented

    return operate


def _unary(ufunc):
    def operate(self):
        return ufunc._apply((self,), None)

    return operate


class _Operators:
    __add__ = _forward(np.add)
    __radd__ = _reflected(np.add)
    __sub__ = _forward(np.subtract)
    __rsub__ = _reflected(np.subtract)
    __truediv__ = _forward(np.divide)
    __rtruediv__ = _reflected(np.divide)
    __floordiv__ = _forward(np.floor_divide)
    __rfloordiv__ = _reflected(np.floor_divide)
    __mod__ = _forward(np.remainder)
    __rmod__ = _reflected(np.remainder)
    __lshift__ = _forward(np.left_shift)
    __rlshift__ = _reflected(np.left_shift)
    __rshift__ = _forward(np.right_shift)
    __rrshift__ = _reflected(np.right_shift)
    __and__ = _forward(np.bitwise_and)
    __rand__ = _reflected(np.bitwise_and)
    __or__ = _forward(np.bitwise_or)
    __ror__ = _reflected(np.bitwise_or)
    __xor__ = _forward(np.bitwise_xor)
    __rxor__ = _reflected(np.bitwise_xor)
    __lt__ = _forward(np.less)
    __le__ = _forward(np.less_equal)
    __gt__ = _forward(np.greater)
    __ge__ = _forward(np.greater_equal)
    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __invert__ = _unary(np.invert)
    __abs__ = _unary(np.absolute)

    all = np.all
    any = np.any
    clip = np.clip
    max = np.max
    mean = np.mean
    min = np.min
    prod = np.prod
    round = np.round
    sum = np.sum

    def conjugate(self):
        return np.conjugate(self) if np.iscomplexobj(self) else self

    def conj(self):
        return self.conjugate()

    # A scalar times a list repeats the list.
    def __mul__(self, other):
        is_repeat = isinstance(self, generic) and isinstance(other, (list, _AnyTuple))
        return np._operate(np.multiply, self, other) if _is_array_like(other) and not is_repeat else NotImplemented

    def __rmul__(self, other):
        is_repeat = isinstance(self, generic) and isinstance(other, (list, _AnyTuple))
        return np._operate(np.multiply, other, self) if _is_array_like(other) and not is_repeat else NotImplemented

    def __pow__(self, exponent: Literal):
        return np._raise_to(self, exponent, None) if _is_array_like(exponent) else NotImplemented

    def __rpow__(self, base):
        return np._raise_to(base, self, None) if _is_array_like(base) else NotImplemented

    def __eq__(self, other):
        _refuse_records(self, "comparing")
        if _is_array_like(other):
            return np.equal._apply((self, other), None)
        return np.zeros(self.shape, bool) if isinstance(self, ndarray) else NotImplemented

    def __ne__(self, other):
        _refuse_records(self, "comparing")
        if _is_array_like(other):
            return np.not_equal._apply((self, other), None)
        return np.ones(self.shape, bool) if isinstance(self, ndarray) else NotImplemented


class ndarray:
    __iadd__ = _in_place(np.add)
    __isub__ = _in_place(np.subtract)
    __imul__ = _in_place(np.multiply)
    __itruediv__ = _in_place(np.divide)
    __ifloordiv__ = _in_place(np.floor_divide)
    __imod__ = _in_place(np.remainder)
    __ilshift__ = _in_place(np.left_shift)
    __irshift__ = _in_place(np.right_shift)
    __iand__ = _in_place(np.bitwise_and)
    __ior__ = _in_place(np.bitwise_or)
    __ixor__ = _in_place(np.bitwise_xor)

    argmax = np.argmax
    argmin = np.argmin
    argpartition = np.argpartition
    argsort = np.argsort
    compress = np._compress_method
    cumprod = np.cumprod
    cumsum = np.cumsum
    diagonal = np.diagonal
    nonzero = np.nonzero
    put = np.put
    ravel = np.ravel
    repeat = np.repeat
    searchsorted = np.searchsorted
    squeeze = np.squeeze
    std = np.std
    swapaxes = np.swapaxes
    take = np.take
    trace = np.trace
    var = np.var

    def __ipow__(self, exponent: Literal):
        return np._raise_to(self, exponent, self) if _is_array_like(exponent) else NotImplemented

    def __getitem__(self, index):
        return np._gather(self, index)

    def __setitem__(self, index, value):
        np._scatter(self, index, value)

    @property
    def T(self):
        order = "F" if _order(self) == "C" else "C" if _order(self) == "F" else "P"
        return self._view(self.shape[::-1], self.strides[::-1], order)

    @property
    def flat(self):
        return np.flatiter(self)

    @_attr.may_view
    def reshape(self, *shape: Shape, order: Literal = "C"):
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, order)

    @_attr.may_view
    def transpose(self, *axes):
        is_packed = len(axes) == 1 and not _is_integer(axes[0])
        return np.transpose(self, None if len(axes) == 0 else axes[0] if is_packed else axes)

    def flatten(self, order: Literal = "C"):
        dense = np._in_order(self, order).copy()
        return dense._view((dense.size,), (dense.itemsize,), "C")

    def sort(self, axis=-1, kind=None):
        sort = _times._TimeFunctions.sort if _holds_times(self) else np.sort
        self._assign(sort(self, axis, kind))

    def partition(self, kth, axis=-1):
        self._assign(np.partition(self, kth, axis))
