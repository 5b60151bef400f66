# Computing with device arrays. The NumPy functions behind these run on the device when their arrays are there.

import numpy as np


def _updating(ufunc):
    return lambda self, other: ufunc._apply((self, _beside(other)), self)


# Staged code must not be seen to use the device itself here, or it would not get its arrays as host arrays.
def _beside(operand):
    return to_device(operand) if isinstance(operand, (ndarray, list, tuple)) and not _is_staged() else operand


class DeviceNDArray:
    __iadd__ = _updating(np.add)
    __isub__ = _updating(np.subtract)
    __imul__ = _updating(np.multiply)
    __itruediv__ = _updating(np.divide)
    __ifloordiv__ = _updating(np.floor_divide)
    __imod__ = _updating(np.remainder)
    __ilshift__ = _updating(np.left_shift)
    __irshift__ = _updating(np.right_shift)
    __iand__ = _updating(np.bitwise_and)
    __ior__ = _updating(np.bitwise_or)
    __ixor__ = _updating(np.bitwise_xor)

    argmax = np.argmax
    argmin = np.argmin
    argsort = np.argsort
    cumprod = np.cumprod
    cumsum = np.cumsum
    dot = np.dot
    std = np.std
    var = np.var

    def __ipow__(self, exponent: Literal):
        return np._raise_to(self, exponent, self) if _is_number(exponent) else np.power(self, _beside(exponent), self)

    def __matmul__(self, other):
        return np.matmul(self, other)

    def __rmatmul__(self, other):
        return np.matmul(other, self)

    def __bool__(self):
        return bool(self.copy_to_host() if self.size <= 1 else self._model())

    def conjugate(self):
        return np.conjugate(self)

    def astype(self, dtype: Literal):
        return _converted(self, _element_type(dtype))

    def copy(self):
        return _converted(self, _dtype(self))


@_attr.keeps_device_arrays
def _converted(a, element):
    if not isinstance(a, ndarray):
        raise UnsupportedError("a function that uses numba.cuda under a device's target cannot convert a device array")
    return a.astype(element)
