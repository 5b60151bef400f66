# Conversions between integers and their bits.


def _bit_shifts(bitorder):
    _guard(bitorder == "big" or bitorder == "little", ValueError, "'order' must be either 'little' or 'big'")
    shifts = arange(8, dtype=uint8)
    return shifts[::-1] if bitorder == "big" else shifts


def packbits(a, /, axis=None, bitorder="big"):
    a, axis = (ravel(a), 0) if axis is None else (asarray(a), axis)
    _guard(not _is_inexact(_dtype(a)), TypeError, "Expected an input array of integer or boolean data type")
    a = moveaxis(a, axis, -1)
    count = (a.shape[-1] + 7) // 8
    bits = zeros((*a.shape[:-1], 8 * count), uint8)
    bits[..., : a.shape[-1]] = a != 0
    packed = (bits.reshape((*a.shape[:-1], count, 8)) << _bit_shifts(bitorder)).sum(-1, uint8)
    return _dense(moveaxis(packed, -1, axis))


def unpackbits(a, /, axis=None, count=None, bitorder="big"):
    a, axis = (ravel(a), 0) if axis is None else (asarray(a), axis)
    _guard(_dtype(a) is uint8, TypeError, "Expected an input array of unsigned byte data type")
    a = moveaxis(a, axis, -1)
    bits = bitwise_and(a[..., None] >> _bit_shifts(bitorder), uint8(1)).reshape((*a.shape[:-1], 8 * a.shape[-1]))
    if count is not None:
        kept = bits[..., :count]
        bits = zeros((*a.shape[:-1], max(count, kept.shape[-1])), uint8)
        bits[..., : kept.shape[-1]] = kept
    return _dense(moveaxis(bits, -1, axis))


def binary_repr(num, width=None):
    num = _index(num)
    if width is None:
        return format(num, "b")
    needed = (num if num >= 0 else ~num).bit_length() + (num < 0)
    _guard(needed <= width, ValueError, "Insufficient bit width={} provided for binwidth={}", width, needed)
    return "".join(["1" if num >> min(bit, 63) & 1 else "0" for bit in range(max(width, 1) - 1, -1, -1)])
