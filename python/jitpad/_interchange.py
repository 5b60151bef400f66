"""The CUDA array interface and DLPack, by which libraries share device memory without copying it."""

import ctypes
import functools
import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from jitpad import _native, _proxy
from jitpad._errors import UnsupportedError

# DLPack's kinds of device.
_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13


def describe(array: Any) -> dict[str, Any]:
    """The interface of one of jitpad's device arrays. It names no stream, because all queued work is waited for."""
    _proxy.call(_proxy.library("numba.cuda"), ".synchronize", (), {})
    return {
        "version": 3,
        "shape": array.shape,
        "strides": None if array.is_c_contiguous() else array.strides,
        "typestr": array.dtype.str,
        "descr": array.dtype.descr,
        "data": (_proxy.call(_proxy.library("_hosted"), ".device_address", (array,), {}), False),
        "stream": None,
    }


def is_cuda_array(obj: object) -> bool:
    return hasattr(type(obj), "__cuda_array_interface__") or hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> Any:
    if not is_cuda_array(obj):
        raise TypeError("*obj* doesn't implement the cuda array interface.")
    return obj if isinstance(obj, _native.Proxy) else from_cuda_array_interface(obj.__cuda_array_interface__, obj, sync)


def as_argument(value: object) -> object:
    """Converts another library's device array, and leaves any other value alone."""
    if isinstance(value, _native.Proxy):
        return value
    if hasattr(value, "__cuda_array_interface__"):
        return as_cuda_array(value)
    return from_dlpack(value) if hasattr(value, "__dlpack_device__") and _is_on_gpu(value) else value


def from_cuda_array_interface(desc: Mapping[str, Any], owner: object = None, sync: bool = True) -> Any:
    """A device array over the memory that `desc` describes. It keeps `owner` alive."""
    import numpy as np

    if desc.get("mask") is not None:
        raise NotImplementedError("Masked arrays are not supported")
    dtype = np.lib.format.descr_to_dtype(desc["descr"]) if "V" in desc["typestr"] else np.dtype(desc["typestr"])
    shape = tuple(map(int, desc["shape"]))
    in_c_order = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    in_f_order = tuple(dtype.itemsize * math.prod(shape[:axis]) for axis in range(len(shape)))
    strides = tuple(map(int, desc.get("strides") or in_c_order))
    address = int(desc["data"][0] or 0)
    if address % math.gcd(dtype.itemsize, 8) or any(stride % dtype.itemsize for stride in strides):
        raise UnsupportedError("a device array whose elements are not aligned is not supported")
    keeper = _keeper_class()(1, np.uint8)
    keeper.owner = owner
    order = "C" if strides == in_c_order else "F" if strides == in_f_order else "A"
    arguments = (keeper, address, shape, strides, dtype, order, sync and desc.get("stream", 1) is not None)
    return _proxy.call(_proxy.library("_hosted"), ".borrowed_array", arguments, {})


@functools.cache
def _keeper_class() -> type[Any]:
    """An array that can have attributes. Compiled code keeps them alive, if the array owns its data."""
    import numpy as np

    return type("Keeper", (np.ndarray,), {})


def _device_of(capsule: object) -> Any:
    """The kind and the number of the device in a DLPack capsule, as writable ints. They follow the data's address."""
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return (ctypes.c_int32 * 2).from_address(tensor + ctypes.sizeof(ctypes.c_void_p))


def _is_on_gpu(obj: Any) -> bool:
    return obj.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)


def _dlpack_device(array: Any) -> tuple[int, int]:
    return _CUDA, _proxy.call(_proxy.library("_hosted"), ".device_number", (array,), {})


# NumPy writes and reads the capsules, as if the memory were the host's. Nothing may read those arrays' elements.
def _to_dlpack(
    array: Any, *, stream: object = None, max_version: object = None, dl_device: Any = None, copy: object = None
) -> object:
    import numpy as np

    if copy or dl_device is not None and tuple(dl_device) != _dlpack_device(array):
        raise BufferError("a device array can only be shared, on its own device")
    capsule = np.asarray(SimpleNamespace(__array_interface__=describe(array), owner=array)).__dlpack__()
    _device_of(capsule)[:] = _dlpack_device(array)
    return capsule


def from_dlpack(obj: Any) -> Any:
    """A device array over the memory of another library's."""
    import numpy as np

    if not _is_on_gpu(obj):
        raise BufferError("this array is not on a GPU; copy it with cuda.to_device")
    capsule = obj.__dlpack__()
    device = _device_of(capsule)
    kind, device[0] = device[0], _CPU
    try:
        holder = np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule, __dlpack_device__=lambda: (_CPU, 0)))
    finally:
        device[0] = kind
    description, owner = holder.__array_interface__, holder.base
    del holder
    return from_cuda_array_interface(description, owner)


# What a device array has for other libraries.
MEMBERS = {
    "__cuda_array_interface__": property(describe),
    "__dlpack__": _to_dlpack,
    "__dlpack_device__": _dlpack_device,
    "device_ctypes_pointer": property(lambda array: ctypes.c_void_p(describe(array)["data"][0])),
}
