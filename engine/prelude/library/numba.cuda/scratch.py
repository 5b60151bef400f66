# What `shared.array` and `local.array` have in common.


def _reserve_array(space: Literal, shape: Literal[Shape], dtype: Literal):
    if not _on_device():
        raise TypeError("shared and local arrays can only be made inside a kernel")
    if not _is_constant(shape):
        raise UnsupportedError("the shape of a shared or local array must be made of literals and global ints")
    element, shape = _element_type(dtype), shape if isinstance(shape, tuple) else (shape,)
    size = _constant_product(shape, _size_of(element))
    if not _is_constant(size) or not 0 < size <= (48 if space == "shared" else 512) * 1024:
        raise UnsupportedError("a shared array takes from 1 byte to 48 KiB, and a local one up to 512 KiB")

    def over(address):
        lengths = _as_shape(shape)
        return _array(element, "C", False, _zeroed(_ref), address, lengths, _dense_strides(lengths, _size_of(element)))

    return reservation(_static(space), _static(size), over)


def _constant_product(factors: Literal, product: Literal):
    return product if len(factors) == 0 else _constant_product(factors[1:], product * _index(factors[0]))
