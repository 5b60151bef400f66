from numba.cuda import _reserve_array


def array(shape: Literal[Shape], dtype: Literal, alignment: Literal = None):
    return _reserve_array("stack", shape, dtype, alignment)
