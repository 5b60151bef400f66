"""The paths of Numba's modules, which libraries import whether or not they use them."""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType

from jitpad._imports import is_replaced

# The modules in each package, apart from tests and `numba.cuda`. An old path, such as `numba.targets`, must not be
# here, since libraries try those to tell Numba's version.
_TREE = {
    "": "cloudpickle core cpython experimental misc np parfors pycc stencils typed",
    ".core": """analysis annotations base boxing bytecode byteflow caching callconv callwrapper ccallback cgutils
        codegen compiler compiler_lock compiler_machinery consts controlflow cpu cpu_options datamodel debuginfo
        decorators descriptors dispatcher entrypoints environment event externals fastmathpass funcdesc generators
        imputils inline_closurecall interpreter intrinsics ir ir_utils itanium_mangler llvm_bindings lowering
        object_mode_passes optional options postproc pylowering pythonapi registry rewrites runtime serialize
        sigutils ssa target_extension targetconfig tracing transforms typeconv typed_passes typeinfer typing unsafe
        untyped_passes utils withcontexts""",
    ".core.annotations": "pretty_annotate type_annotations",
    ".core.datamodel": "manager models packer registry",
    ".core.rewrites": "ir_print registry static_binop static_getitem static_raise",
    ".core.runtime": "context nrt nrtdynmod nrtopt",
    ".core.typeconv": "castgraph rules typeconv",
    ".core.types": "abstract common containers function_type functions iterators misc npytypes scalars",
    ".core.typing": """arraydecl asnumbatype bufproto builtins cffi_utils cmathdecl collections context ctypes_utils
        dictdecl enumdecl listdecl mathdecl npydecl setdecl templates typeof""",
    ".core.unsafe": "bytes eh nrt refcount",
    ".cpython": """builtins charseq cmathimpl enumimpl hashing heapq iterators listobj mathimpl numbers printimpl
        randomimpl rangeobj setobj slicing tupleobj unicode unicode_support unsafe""",
    ".cpython.unsafe": "numbers tuple",
    ".experimental": "function_type jitclass structref",
    ".experimental.jitclass": "base boxing decorators overloads",
    ".misc": """appdirs cffiimpl coverage_support dump_style findlib firstlinefinder gdb_hook init_utils inspection
        literal llvm_pass_timings memoryutils mergesort numba_entry numba_gdbinfo numba_sysinfo quicksort special
        timsort""",
    ".np": """arraymath arrayobj extensions linalg math npdatetime npdatetime_helpers npyfuncs npyimpl numpy_support
        polynomial random types ufunc ufunc_db unsafe""",
    ".np.math": "cmathimpl mathimpl numbers",
    ".np.polynomial": "polynomial_core polynomial_functions",
    ".np.random": "distributions generator_core generator_methods legacy random_methods",
    ".np.types": "datetime datetime_registry",
    ".np.ufunc": """array_exprs decorators dufunc gufunc omppool parallel sigparse tbbpool ufunc_base ufuncbuilder
        workqueue wrappers""",
    ".np.unsafe": "ndarray",
    ".parfors": "array_analysis ir_utils parfor parfor_lowering parfor_lowering_utils",
    ".pycc": "cc compiler decorators llvm_types platform",
    ".stencils": "stencil stencilparfor",
    ".typed": "dictimpl dictobject listobject setobject typeddict typedlist typedobjectutils typedset",
}
MODULES = frozenset(f"numba{package}.{name}" for package, names in _TREE.items() for name in names.split())
# The packages that have nothing but modules and public names.
BARE_PACKAGES = frozenset(f"numba.{it}" for it in "core cpython experimental misc np np.ufunc stencils typed".split())

_THREADS = "get_num_threads get_parallel_chunksize get_thread_id set_num_threads set_parallel_chunksize threading_layer"
# The modules that define or repeat public names: where jitpad has those, and which they are. "*" is any of them.
_HOMES = {
    "numba.core.ccallback": ("numba._callbacks", "CFunc"),
    "numba.core.decorators": ("numba", "cfunc jit jit_module njit stencil"),
    "numba.core.event": ("numba._events", "*"),
    "numba.core.typing": ("numba._internals", "Signature signature"),
    "numba.core.typing.asnumbatype": ("numba.extending", "as_numba_type"),
    "numba.core.typing.templates": ("numba._internals", "Signature signature"),
    "numba.core.typing.typeof": ("numba", "typeof"),
    "numba.experimental.jitclass": ("numba.experimental", "jitclass"),
    "numba.experimental.jitclass.base": ("numba._jitclass", "JitClassType"),
    "numba.experimental.jitclass.decorators": ("numba.experimental", "jitclass"),
    "numba.misc.llvm_pass_timings": (
        "numba._timings",
        "NamedTimings PassTimingRecord PassTimingsCollection ProcessedPassTimings",
    ),
    "numba.misc.special": ("numba", "literal_unroll literally pndindex prange typeof"),
    "numba.np.numpy_support": ("numba", "carray farray"),
    "numba.np.types.datetime": ("numba.types", "NPDatetime NPTimedelta"),
    "numba.np.ufunc": ("numba", f"guvectorize vectorize parallel_chunksize {_THREADS}"),
    "numba.np.ufunc.decorators": ("numba", "guvectorize vectorize"),
    "numba.np.ufunc.parallel": ("numba", f"parallel_chunksize {_THREADS}"),
    "numba.stencils.stencil": ("numba", "stencil"),
    "numba.typed.typeddict": ("numba.typed", "Dict"),
    "numba.typed.typedlist": ("numba.typed", "List"),
    "numba.typed.typedset": ("numba.typed", "Set"),
    **{f"numba.core.types.{name}": ("numba.types", "*") for name in _TREE[".core.types"].split()},
}


def public_names(module: str) -> list[str]:
    """The names that one of Numba's modules has from jitpad, though jitpad defines them elsewhere."""
    source, names = _HOMES.get(module, ("", ""))
    if names != "*":
        return names.split()
    defined = vars(sys.modules[f"jitpad.{source}"])
    return list(defined.get("__all__") or (it for it in defined if it[0].isupper() or it.endswith("literal")))


def public_value(module: str, name: str) -> object:
    return getattr(sys.modules[f"jitpad.{_HOMES[module][0]}"], name)


def leads_to_public_names(module: str) -> bool:
    return any(f"{home}.".startswith(f"{module}.") for home in _HOMES)


class Finder:
    """Makes each of `MODULES` only when it is imported, since some code searches all of `sys.modules`."""

    def __init__(self, make: Callable[[str], ModuleType]) -> None:
        self._make = make

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_ours = name.removeprefix("jitpad.") in MODULES and (name.startswith("jitpad.") or is_replaced())
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if spec.name.startswith("jitpad."):
            return self._make(spec.name.removeprefix("jitpad."))
        return importlib.import_module(f"jitpad.{spec.name}")

    def exec_module(self, module: ModuleType) -> None:
        """The module looks up each name when it is asked for."""
