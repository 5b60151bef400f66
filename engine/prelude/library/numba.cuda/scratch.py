# What `shared.array` and `local.array` have in common.


def _reserve_array(space: Literal, shape: Literal[Shape], dtype: Literal, alignment: Literal):
    if not _on_device():
        raise TypeError("shared and local arrays can only be made inside a kernel")
    _check_alignment(alignment)
    if not _is_constant(shape):
        raise UnsupportedError("the shape of a shared or local array must be known when the kernel is launched")
    element, shape = _element_type(dtype), shape if isinstance(shape, tuple) else (shape,)
    size = _constant_product(shape, _size_of(element))
    if not _is_constant(size) or not 0 < size <= (48 if space == "shared" else 512) * 1024:
        raise UnsupportedError("a shared array takes from 1 byte to 48 KiB, and a local one up to 512 KiB")

    def over(address):
        lengths = _as_shape(shape)
        return _array(element, "C", False, _zeroed(_ref), address, lengths, _dense_strides(lengths, _size_of(element)))

    return reservation(_static(space), _static((_size_of(element), *_map(_index, shape))), over)


def _check_alignment(alignment: Literal):
    if alignment is None:
        return
    if not _is_constant(alignment) or not _is_integer(alignment):
        raise TypeError("alignment must be a constant integer")
    if alignment != 8 and alignment != 16:
        raise UnsupportedError("shared and local arrays are aligned to 16 bytes, so alignment must be 8 or 16")


def _constant_product(factors: Literal, product: Literal):
    return product if len(factors) == 0 else _constant_product(factors[1:], product * _index(factors[0]))
