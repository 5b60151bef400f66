"""`@cuda.jit`, and the inspection of kernels."""

import functools
import re
from collections.abc import Callable
from typing import Any

from jitpad import _native, _proxy
from jitpad.numba import _arguments, types
from jitpad.numba._decorators import decorator, is_fast
from jitpad.numba._dispatchers import Dispatcher, read_signatures

Arguments = tuple[types.Type, ...]


def _inspection(name: str) -> Callable[..., Any]:
    """A method that asks about one signature, or else gives a dict for all that have been compiled."""

    def inspect(self: "Kernel", signature: object = None) -> Any:
        if signature is None and self.specialized and not name.startswith("inspect"):
            signature = self.signatures[0]
        if signature is None:
            return {arguments: inspect(self, arguments) for arguments in self.signatures}
        return _proxy.call(self, f".{name}", read_signatures(signature), {})

    inspect.__name__ = name
    return inspect


def _check_configuration(configuration: object) -> None:
    """Reports a malformed grid or block where it is written, which may be long before the launch."""
    for name, sizes in zip(
        ("griddim", "blockdim"), configuration if type(configuration) is tuple else (), strict=False
    ):
        if type(sizes) is not int:
            sizes = list(sizes) if isinstance(sizes, tuple | list) else [sizes]
            if not 1 <= len(sizes) <= 3:
                raise ValueError(f"{name} must be a sequence of 1, 2 or 3 integers, got {sizes}")
            if not all(hasattr(size, "__index__") for size in sizes):
                raise TypeError(f"{name} must be a sequence of integers, got {sizes}")


class Kernel(Dispatcher):
    def __getitem__(self, configuration: object) -> Callable[..., None]:
        _check_configuration(configuration)
        return functools.partial(self._launch, configuration)

    def _launch(self, configuration: object, *args: object) -> None:
        afterwards: list[Callable[[], object]] = []
        if self.extensions:
            stream = configuration[2] if isinstance(configuration, tuple) and len(configuration) > 2 else 0
            args = tuple(_arguments.extended(it, self.extensions, stream, afterwards) for it in args)
        _launcher(len(args))(self, configuration, *map(_arguments.prepare, args))
        for call in afterwards:
            call()

    @functools.cached_property
    def extensions(self) -> list[Any]:
        """Objects whose `prepare_args` may replace each argument of a launch."""
        return []

    def forall(self, ntasks: int, tpb: int = 0, stream: object = 0, sharedmem: int = 0) -> Callable[..., None]:
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")

        threads = tpb or 128
        launch = self[-(-ntasks // threads), threads, stream, sharedmem]
        return launch if ntasks > 0 else lambda *args: None

    @property
    def signatures(self) -> list[Arguments]:
        """The declared argument types, or else those of the launches so far."""
        declared = [signature.args for signature in self._decoration.signatures]
        return declared or list(dict.fromkeys(map(tuple, _native.kernel_signatures(self))))

    @property
    def specialized(self) -> bool:
        return len(self._decoration.signatures) == 1

    @property
    def overloads(self) -> dict[Arguments, "Kernel"]:
        return {arguments: self._for_types(arguments) for arguments in self.signatures}

    @functools.cached_property
    def specializations(self) -> dict[Arguments, "Kernel"]:
        return {}

    def specialize(self, *args: object) -> "Kernel":
        if self.specialized:
            raise RuntimeError("Dispatcher already specialized")
        arguments = tuple(it if isinstance(it, types.Type) else _native.type_of(_arguments.prepare(it)) for it in args)
        if arguments not in self.specializations:
            self.specializations[arguments] = self._for_types(arguments)
        return self.specializations[arguments]

    def compile(self, sig: object) -> "Kernel":
        """Compiles for a signature now, so that a mistake shows before the first launch."""
        (signature,) = read_signatures(sig)
        self.inspect_asm(signature)
        return self if self.specialized else self.specialize(*signature.args)

    def _for_types(self, arguments: Arguments) -> "Kernel":
        kernel: Kernel = jit(arguments, **self._decoration.options)(self.py_func)
        return kernel

    def max_cooperative_grid_blocks(self, blockdim: object, dynsmemsize: int = 0) -> int:
        if len(self.signatures) != 1:
            raise TypeError("this needs a kernel with one signature, such as kernel.overloads[signature]")
        arguments = (blockdim, dynsmemsize, *read_signatures(self.signatures[0]))
        return int(_proxy.call(self, ".max_cooperative_grid_blocks", arguments, {}))

    inspect_asm = _inspection("inspect_asm")
    inspect_llvm = _inspection("inspect_llvm")
    get_regs_per_thread = _inspection("get_regs_per_thread")
    get_shared_mem_per_block = _inspection("get_shared_mem_per_block")
    get_local_mem_per_thread = _inspection("get_local_mem_per_thread")
    get_const_mem_size = _inspection("get_const_mem_size")
    get_max_threads_per_block = _inspection("get_max_threads_per_block")

    def __repr__(self) -> str:
        return f"CUDADispatcher({self.py_func!r})"


@functools.cache
def _launcher(count: int) -> _native.Expression:
    return _native.Expression(f"a0[a1]({', '.join(f'a{2 + at}' for at in range(count))})", 2 + count)


def jit(func_or_sig: object = None, **options: Any) -> Any:
    """Compiles a kernel, or a function that kernels call."""

    def spell(
        signatures: str,
        debug: object = False,
        fastmath: object = False,
        boundscheck: object = None,
        launch_bounds: Any = None,
        max_registers: int | None = None,
    ) -> str:
        flags = f"{boundscheck is None or bool(boundscheck)}, {is_fast(fastmath)}, {not debug}"
        limits = (
            _proxy.call(_proxy.library("_hosted"), ".kernel_limits", (launch_bounds, max_registers), {})
            if (launch_bounds is not None or max_registers is not None)
            else None
        )
        return f"_jitted(f, 'kernel', {flags}, {signatures}, None, False, {limits})"

    return decorator("cuda.jit", func_or_sig, options, Kernel, spell)


def compile_ptx(pyfunc: Any, sig: object, **options: Any) -> tuple[str, types.Type]:
    """Compiles a function to PTX without a GPU. Returns the PTX and the function's result type."""
    (signature,) = read_signatures(sig)
    decorating = {name: options.pop(name) for name in ("debug", "fastmath", "launch_bounds") if name in options}
    symbol = (options.pop("abi_info", None) or {}).get("abi_name")
    kernel = jit(signature, **decorating)(pyfunc)
    ptx, result = _proxy.call(_proxy.library("_hosted"), ".ptx_of", (kernel, signature), options)
    if symbol is not None and options.get("abi") == "c":
        own = re.findall(r"\.visible \.func\s+(?:\(.*?\)\s+)?(\w+)", ptx)[0]
        ptx = re.sub(rf"(?<![\w.%$]){own}(?=\(|_param_\d)", lambda _: symbol, ptx)
    return ptx, result


def compile(pyfunc: Any, sig: object, *, output: str = "ptx", **options: Any) -> tuple[str, types.Type]:
    """As `compile_ptx`, but for a device function with C's calling convention unless told otherwise."""
    if output != "ptx":
        raise NotImplementedError(f"Unsupported output type: {output}")
    return compile_ptx(pyfunc, sig, **{"device": True, "abi": "c", **options})


def compile_all(pyfunc: Any, sig: object, *, output: str = "ltoir", **options: Any) -> tuple[list[str], types.Type]:
    """As `compile`, with a list of the code to link. Nothing else is ever needed, so it has one item."""
    ptx, result = compile(pyfunc, sig, output=output, **options)
    return [ptx], result
