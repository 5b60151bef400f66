"""Checks the kernel tests' answers against a second compiler. Usage: `python tests/ptx_oracle.py [PROGRAM.py...]`.

numba-cuda's `compile_ptx` compiles each kernel, and the emulator runs that PTX through the mock driver. The program
must then print its `.out` file, as it does with jitpad's PTX. This needs numba-cuda but no GPU, and the mock driver
from `cargo build -p jitpad-emulator --examples`.
"""

import ctypes
import difflib
import importlib
import re
import runpy
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba import typeof

# Numba's own package has no annotations for these.
cuda: Any = importlib.import_module("numba.cuda")
dispatcher: Any = importlib.import_module("numba.cuda.dispatcher")

ROOT = Path(__file__).parents[1]
DRIVER = ctypes.CDLL(str(ROOT / "target/debug/examples/libemulated_cuda.so"))
CAPABILITY = (7, 5)
Word = ctypes.c_uint64


def call(function: str, *args: object) -> None:
    if status := getattr(DRIVER, function)(*args):
        raise RuntimeError(f"{function} returned {status}")


def created(function: str, *args: object) -> Word:
    """Calls a function that returns a handle through its first parameter."""
    handle = Word()
    call(function, ctypes.byref(handle), *args)
    return handle


class DeviceArray(np.ndarray):
    """Stands in for a device array. Each launch copies it both ways, like a host array."""

    def copy_to_host(self, ary: np.ndarray | None = None, stream: object = 0) -> np.ndarray:
        if ary is None:
            return np.array(self)
        ary[...] = self
        return ary

    def copy_to_device(self, ary: np.ndarray, stream: object = 0) -> None:
        self[...] = ary


def owner_of(array: np.ndarray) -> np.ndarray:
    return owner_of(array.base) if isinstance(array.base, np.ndarray) else array


def parameters(value: object, addresses: dict[int, Word]) -> Iterator[Any]:
    """Flattens an argument as Numba's kernels take it."""
    if isinstance(value, np.ndarray):
        owner = owner_of(value)
        data = addresses[id(owner)].value + value.ctypes.data - owner.ctypes.data
        yield from map(np.int64, (0, 0, value.size, value.itemsize, data, *value.shape, *value.strides))
    elif isinstance(value, tuple):
        for item in value:
            yield from parameters(item, addresses)
    elif np.iscomplexobj(scalar := np.asarray(value)[()]):
        yield from (scalar.real, scalar.imag)
    else:
        yield scalar


def arrays_in(values: Sequence[object]) -> Iterator[np.ndarray]:
    for value in values:
        if isinstance(value, tuple):
            yield from arrays_in(value)
        elif isinstance(value, np.ndarray):
            yield value


def launch(function: Callable[..., None], configuration: tuple[object, ...], args: Sequence[object]) -> None:
    plain = [np.asarray(it) if isinstance(it, np.ndarray) else it for it in args]
    ptx, _ = cuda.compile_ptx(function, tuple(map(typeof, plain)), cc=CAPABILITY)
    log = ctypes.create_string_buffer(10_000)
    try:
        options = (ctypes.c_int * 2)(5, 6), (Word * 2)(ctypes.addressof(log), len(log))
        module = created("cuModuleLoadDataEx", ptx.encode(), 2, *options)
    except RuntimeError:
        raise RuntimeError(log.value.decode().partition(": ")[2]) from None
    kernel = created("cuModuleGetFunction", module, re.findall(r"\.entry\s+([\w$]+)", ptx)[0].encode())
    owners = {id(owner): owner for owner in map(owner_of, arrays_in(args))}
    addresses = {key: created("cuMemAlloc_v2", Word(max(owner.nbytes, 1))) for key, owner in owners.items()}
    for key, owner in owners.items():
        call("cuMemcpyHtoD_v2", addresses[key], Word(owner.ctypes.data), Word(owner.nbytes))
    packed = b""
    for scalar in parameters(tuple(args), addresses):
        packed += bytes(-len(packed) % scalar.itemsize) + scalar.tobytes()
    buffer, size = ctypes.create_string_buffer(packed), Word(len(packed))
    extra = (Word * 5)(1, ctypes.addressof(buffer), 2, ctypes.addressof(size), 0)
    grid, block = ((*np.atleast_1d(np.asarray(sizes)).tolist(), 1, 1)[:3] for sizes in configuration[:2])
    call("cuLaunchKernel", kernel, *grid, *block, configuration[3] if len(configuration) > 3 else 0, None, None, extra)
    for key, owner in owners.items():
        call("cuMemcpyDtoH_v2", Word(owner.ctypes.data), addresses[key], Word(owner.nbytes))
        call("cuMemFree_v2", addresses[key])


def replace_device() -> None:
    """Gives numba-cuda the emulator in place of a GPU."""
    call("cuInit", 0)
    call("cuCtxSetCurrent", created("cuDevicePrimaryCtxRetain", 0))
    replacements: dict[tuple[object, str], object] = {
        (dispatcher, "get_current_device"): lambda: SimpleNamespace(compute_capability=CAPABILITY),
        (dispatcher.CUDADispatcher, "__getitem__"): lambda self, shape: lambda *args: launch(self.py_func, shape, args),
        (cuda, "to_device"): lambda array, stream=0: np.array(array).view(DeviceArray),
        (cuda, "device_array"): lambda shape, dtype=float, order="C", stream=0: np.zeros(shape, dtype, order).view(
            DeviceArray
        ),
        (cuda, "device_array_like"): lambda array: np.zeros_like(array).view(DeviceArray),
        (cuda, "synchronize"): lambda: None,
    }
    for (owner, name), replacement in replacements.items():
        setattr(owner, name, replacement)


def verdict(program: Path) -> str:
    """A kernel prints to the process's own output, so each program gets a process."""
    command = [sys.executable, "-u", __file__, "--run", str(program)]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        errors = re.findall(r"(?m)^[\w.]+Error.*", ran.stderr)
        return f"not run: {errors[-1] if errors else ran.stderr}"
    lines = program.with_suffix(".out").read_text("utf-8").splitlines(), ran.stdout.splitlines()
    difference = "\n".join(difflib.unified_diff(*lines, "jitpad", "numba-cuda", n=0, lineterm=""))
    return f"differs\n{difference}" if difference else "agrees"


def main(arguments: Sequence[str]) -> int:
    if arguments[:1] == ["--run"]:
        replace_device()
        runpy.run_path(arguments[1], run_name="__main__")
        return 0
    differences = 0
    for program in list(map(Path, arguments)) or sorted((ROOT / "tests/programs/cuda").glob("*.py")):
        text = verdict(program)
        differences += text.startswith("differs")
        print(f"{program.stem}: {text}", flush=True)
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
