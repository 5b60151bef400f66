# Compiles a kernel or a device function without running it.

from _signatures import _read_signature
from numba.types import _describe


# Takes the place of a launch's configuration. A major version of zero means the selected device.
class _Inspection:
    _major: int
    _minor: int
    # One for a function with C's calling convention, and two for one with Numba's. Zero means a kernel, unless the
    # function returns a value and the selected device is meant.
    _abi: int
    # The launch for which to count the blocks that can run at once.
    _threads: int
    _shared_bytes: int


class _Description:
    _ptx: str
    _llvm: str
    _registers: int
    _shared_bytes: int
    _local_bytes: int
    _constant_bytes: int
    _max_threads: int
    _resident_blocks: int


# The result type and the description of a function for the argument types of a signature.
def _inspect(function, signature, inspection):
    examples = _map(lambda kind: _zeroed(kind._type), signature.args)
    result, description = _launch(function, inspection, *examples)
    return _describe(result), _Description(*description)


def _described(kernel, signature: Literal, threads=1, shared_bytes=0):
    if not _is_kernel(kernel):
        raise AttributeError("only a @cuda.jit function can be inspected")
    if signature is None:
        raise UnsupportedError("give the signature to inspect, such as (float32[::1], int64)")
    return _inspect(kernel, _read_signature(signature), _Inspection(0, 0, 0, threads, _index(shared_bytes)))[1]


@_attr.keeps_displays
def compile_ptx(
    pyfunc,
    sig: Literal,
    *,
    debug: Literal = False,
    fastmath: Literal = False,
    launch_bounds: Literal = None,
    **options,
):
    signature = _read_signature(sig)
    kernel = jit(signature, debug=debug, fastmath=fastmath, launch_bounds=launch_bounds)(pyfunc)
    return _ptx_of(kernel, signature, **options)


# `lineinfo`, `opt` and `forceinline` do not change what the code computes.
def _ptx_of(kernel, signature, *, device=False, cc=None, abi="numba", lineinfo=False, opt=True, forceinline=False):
    if abi != "numba" and abi != "c":
        raise NotImplementedError(f"Unsupported ABI: {abi}")
    if abi == "c" and not device:
        raise NotImplementedError("The C ABI is not supported for kernels")
    major, minor = get_current_device().compute_capability if cc is None else cc
    inspection = _Inspection(_index(major), _index(minor), 0 if not device else 1 if abi == "c" else 2, 1, 0)
    result, description = _inspect(kernel, signature, inspection)
    return description._ptx, result


compile_ptx_for_current_device = compile_ptx
