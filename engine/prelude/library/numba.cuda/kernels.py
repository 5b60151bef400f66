from numba import _decorator, _jitted


@_attr.keeps_displays
def jit(
    func_or_sig: Literal = None,
    *,
    device=False,
    inline=False,
    debug: Literal = False,
    lineinfo=False,
    cache=False,
    opt=True,
    forceinline=False,
    max_registers: Literal = None,
    launch_bounds: Literal = None,
    lto=None,
    fastmath: Literal = False,
    boundscheck: Literal = True,
):
    def decorate(function, signatures: Literal):
        limits = _limits(launch_bounds, max_registers)
        return _jitted(function, "kernel", boundscheck, fastmath, not debug, signatures, None, False, limits)

    return _decorator(decorate, func_or_sig)


def _limits(launch_bounds: Literal, max_registers: Literal):
    if launch_bounds is None and max_registers is None:
        return None
    bounds = () if launch_bounds is None else launch_bounds if isinstance(launch_bounds, tuple) else (launch_bounds,)
    if len(bounds) == 3:
        raise UnsupportedError("launch_bounds cannot limit clusters of blocks")
    if len(bounds) > 3:
        raise ValueError(f"Got {len(bounds)} launch bounds: {bounds}. A maximum of three are supported")
    threads, blocks = (*bounds, 0, 0)[:2]
    _guard(len(bounds) == 0 or 0 < threads <= 1024, ValueError, "launch_bounds must be from 1 to 1024 threads")
    return _index(threads), _index(blocks), 0 if max_registers is None else _index(max_registers)


# A device register with x, y and z components, such as `threadIdx`.
class _Dim3:
    _name: str

    # The mask changes nothing, but tells range analysis that an index made of these is not negative.
    def _read(self, axis: Literal):
        is_in_block = self._name == "tid" or self._name == "ntid"
        return _op("and", _cast(_register(f"{self._name}.{axis}"), int), 0x7FF if is_in_block else 0x7FFFFFFF)

    @property
    def x(self):
        return self._read("x")

    @property
    def y(self):
        return self._read("y")

    @property
    def z(self):
        return self._read("z")


threadIdx = _Dim3(_static("tid"))
blockIdx = _Dim3(_static("ctaid"))
blockDim = _Dim3(_static("ntid"))
gridDim = _Dim3(_static("nctaid"))
warpsize = 32


def _per_axis(ndim: Literal, along):
    if not _is_constant(ndim) or not 1 <= ndim <= 3:
        raise ValueError("the number of dimensions must be a literal 1, 2 or 3")
    return along("x") if ndim == 1 else (along("x"), along("y"), along("z"))[:ndim]


def _position_along(axis: Literal):
    return _op("add", _op("mul", blockIdx._read(axis), blockDim._read(axis)), threadIdx._read(axis))


def _size_along(axis: Literal):
    return _op("mul", gridDim._read(axis), blockDim._read(axis))


def grid(ndim: Literal):
    return _per_axis(ndim, _position_along)


def gridsize(ndim: Literal):
    return _per_axis(ndim, _size_along)
