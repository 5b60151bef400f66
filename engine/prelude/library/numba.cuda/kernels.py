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
    max_registers=None,
    launch_bounds=None,
    lto=None,
    fastmath: Literal = False,
    boundscheck: Literal = True,
):
    def decorate(function, signatures: Literal):
        return _jitted(function, "kernel", boundscheck, fastmath, not debug, signatures)

    return _decorator(decorate, func_or_sig)


# A device register with x, y and z components, such as `threadIdx`.
class _Dim3:
    _name: str

    def _read(self, axis: Literal):
        return _cast(_register(f"{self._name}.{axis}"), int)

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
