"""Tests of what only the package's kernels and device arrays take: other libraries' arrays, and Python's classes."""

import enum
import gc
from collections import namedtuple

import numpy as np
import pytest

from jitpad import UnsupportedError, cuda, njit, vectorize
from jitpad.numba import types


class Described:
    """Another library's array, which has the CUDA array interface."""

    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


class Packed:
    """Another library's array, which has DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@cuda.jit
def double(a):
    a[cuda.grid(2)] *= 2


@pytest.mark.parametrize("foreign", [Described, Packed])
def test_a_kernel_writes_to_another_librarys_array(foreign):
    host = np.arange(12, dtype=np.float32).reshape(3, 4)
    device = cuda.to_device(host)
    double[1, (3, 2)](foreign(device[:, 1::2]))
    host[:, 1::2] *= 2
    assert np.array_equal(device.copy_to_host(), host)


@pytest.mark.parametrize(("foreign", "borrow"), [(Described, cuda.as_cuda_array), (Packed, cuda.from_dlpack)])
def test_a_borrowed_array_keeps_its_owner_alive(foreign, borrow):
    borrowed = borrow(foreign(cuda.to_device(np.arange(5))[::-1]))
    gc.collect()
    others = [cuda.to_device(np.zeros(5, int)) for _ in range(4)]
    assert borrowed.copy_to_host().tolist() == [4, 3, 2, 1, 0] and len(others) == 4


def test_dlpack_never_passes_one_kind_of_memory_for_the_other():
    with pytest.raises(BufferError):
        cuda.from_dlpack(np.ones(2))
    with pytest.raises((BufferError, RuntimeError)):
        np.from_dlpack(cuda.device_array(2))


def test_a_ufunc_takes_another_librarys_array():
    @vectorize(["f8(f8)"], target="cuda")
    def square(x):
        return x * x

    assert square(Described(cuda.to_device(np.arange(3.0)))).copy_to_host().tolist() == [0, 1, 4]


def test_a_kernel_takes_an_address():
    @cuda.jit((types.CPointer(types.int32), types.int64))
    def count(pointer, length):
        pointer[0] = cuda.carray(pointer, length).sum()

    device = cuda.to_device(np.arange(5, dtype=np.int32))
    count[1, 1](device.device_ctypes_pointer.value, 5)
    assert device[0] == 10


def test_numpy_copies_a_device_array_for_any_other_function():
    host = np.arange(6.0)
    device = cuda.to_device(host)
    assert np.median(device) == 2.5 and np.concatenate([device, host]).shape == (12,)
    np.testing.assert_allclose(device, host)
    np.testing.assert_array_equal(np.logaddexp2(device, device), np.logaddexp2(host, host))
    assert np.array_equal(np.histogram(device, "auto")[0], np.histogram(host, "auto")[0])
    assert np.array_equal(np.add(device**0.5, 1, dtype=np.float32), np.add(host**0.5, 1, dtype=np.float32))
    host += device
    assert host.tolist() == [0, 2, 4, 6, 8, 10] and {device: 1}[device] == 1
    with pytest.raises(TypeError, match="all its arrays"):
        np.add(host, 1, out=device)


Box = namedtuple("Box", "low high values")


class Mode(enum.Enum):
    CLAMP = "clamp"
    ZERO = "zero"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 10


def test_a_kernel_takes_named_tuples_and_enumerations():
    @cuda.jit
    def limit(box, mode, level):
        low, high, values = Box(box.low * level, box[1] + Level.HIGH, box.values)
        i = cuda.grid(1)
        if not low <= values[i] <= high:
            values[i] = 0 if mode is Mode.ZERO else min(max(values[i], low), high)

    for mode, expected in ((Mode.CLAMP, [2, 5, 13.5]), (Mode.ZERO, [0, 5, 0])):
        box = Box(2, 3.5, np.array([1.0, 5.0, 20.0]))
        limit[1, 3](box, mode, Level.LOW)
        assert box.values.tolist() == expected


def test_records_cross_both_ways():
    pair = np.dtype([("key", "u1"), ("inner", [("x", "f4"), ("y", "f4", (2,))])], align=True)

    @njit
    def last(records):
        records[-1].inner.y[1] = 7
        return records[-1], records[::2], np.zeros(1, pair)

    records = np.zeros(3, pair)
    record, view, new = last(records)
    record["key"] = 5
    assert records["inner"]["y"][2].tolist() == [0, 7] and view["key"].tolist() == [0, 5] and new.dtype == pair

    @cuda.jit
    def misaligned(records):
        records[0].x = 1

    with pytest.raises(UnsupportedError, match="align=True"):
        misaligned[1, 1](cuda.to_device(np.zeros(2, [("key", "u1"), ("x", "f8")])))


def test_an_extension_decides_what_is_copied_back():
    class NoCopy:
        def prepare_args(self, kind, value, **_):
            return kind, cuda.args.wrap_arg(value, default=cuda.In)

    @cuda.jit
    def bump(a, b):
        a[0], b[0] = a[0] + 1, b[0] + 1

    bump.extensions.append(NoCopy())
    a, b = np.zeros(1), np.zeros(1)
    bump.forall(1, 1)(a, cuda.InOut(b))
    assert (a[0], b[0]) == (0, 1)


def test_an_expression_is_one_launch(run):
    ran = run(
        text="import numpy as np\nfrom numba import cuda\nd = cuda.to_device(np.ones(9))\n:time e = 2 * d - -d * d\n"
    )
    assert " 1 kernel " in ran.stdout, ran.stdout + ran.stderr


def test_other_objects_see_only_real_arrays():
    class Spy:
        def __add__(self, other):
            return other

    host = np.arange(4.0)
    device, spy, half = cuda.to_device(host), Spy(), np.float32(0.5)
    assert cuda.is_cuda_array(spy + device * 2)
    assert np.array_equal(host + device * 2, 3 * host)
    assert np.array_equal((half * (device + 1) ** 2 < device * 3).copy_to_host(), half * (host + 1) ** 2 < host * 3)
    assert (device @ device) + 1 == 15
    assert (device == None).tolist() == [False] * 4  # noqa: E711
