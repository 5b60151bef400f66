from numba.cuda import _check_alignment, _reserve_array


def array(shape: Literal[Shape], dtype: Literal, alignment: Literal = None):
    if not _is_constant(shape) or shape != 0:
        return _reserve_array("shared", shape, dtype, alignment)
    _check_alignment(alignment)
    # A shape of 0 means dynamic shared memory. The launch sets its size, and all such arrays alias it.
    element = _element_type(dtype)

    def over(address):
        count = _cast(_nvvm("read.ptx.sreg.dynamic_smem_size", int32), int) // _size_of(element)
        return _array(element, "C", False, _zeroed(_ref), address, (count,), (_size_of(element),))

    return reservation(_static("shared"), _static((0,)), over)
