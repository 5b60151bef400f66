"""Passes written in Python, the pipelines and targets that they run in, and IR that is edited as text."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from jitpad import _explain, _native
from jitpad._auto.monitor import monitor
from jitpad._errors import PassError, without_own_frames
from jitpad._native import Pipeline as Pipeline
from jitpad.ir import Analysis, Function

_Body = TypeVar("_Body", bound=Callable[..., Any])
_registered: set[str] = set()


class Pass:
    """The base of a pass that declares its analyses. Each function gets a new instance."""

    # The analyses to have ready before `run`, and those that are still right after it has changed the function.
    requires: ClassVar[Sequence[type[Analysis]]] = ()
    preserves: ClassVar[Sequence[type[Analysis]]] = ()

    def run(self, function: Function) -> bool:
        """Returns whether it changed the function."""
        raise NotImplementedError(f"{type(self).__name__} has no run method")


def register_pass(name: str, stage: str = "typed") -> Callable[[_Body], _Body]:
    """Registers a subclass of `Pass`, or a function that takes the IR function and returns whether it changed it.

    The pass runs once a pipeline has it. Registering the name again replaces it there too.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name) or name in ("all", "changed", "off"):
        raise ValueError(f"a pass needs a name of letters, digits, _ and - that no command uses, not {name!r}")

    def register(body: _Body) -> _Body:
        is_class = isinstance(body, type)
        if not callable(body) or is_class and not issubclass(body, Pass):  # type: ignore[arg-type]
            raise TypeError(f"a pass is a function or a subclass of jitpad.Pass, not {body!r}")
        declared: Any = body if is_class else Pass
        for kind in (*declared.requires, *declared.preserves):
            if not (isinstance(kind, type) and issubclass(kind, Analysis)):
                raise TypeError(f"{kind!r} is no subclass of jitpad.ir.Analysis")
        run = (lambda function: body().run(function)) if is_class else body
        description = inspect.cleandoc(body.__doc__ or "A pass written in Python").partition("\n")[0].rstrip(".")
        _native.add_pass(name, description, stage, functools.partial(_run, name, run, declared), name in _registered)
        _registered.add(name)
        return body

    return register


def _run(
    name: str,
    run: Callable[[Function], object],
    declared: type[Pass],
    ir: _native.IrFunction,
    shared: dict[str, Function],
) -> bool:
    """Runs a pass and checks its work. `shared` lasts until a built-in pass changes the function."""
    function = shared.get("function") or shared.setdefault("function", Function(ir))
    function._ir, function._has_changed = ir, False

    def failure(fault: str) -> PassError:
        error = PassError(f"while compiling {function.signature}, the pass '{name}' {fault}")
        error.add_note(f"hint: define the pass again, or take it out with :pipeline remove {name}")
        return error

    try:
        for kind in declared.requires:
            function.analysis(kind)
        function._is_open = True
        changed = run(function)
    except Exception as error:
        cause = error.with_traceback(without_own_frames(error.__traceback__))
        raise failure(f"raised {type(error).__name__}: {error}") from cause
    finally:
        function._is_open = False
    if function._has_changed and not changed:
        raise failure(f"changed the function, but returned {changed!r}")
    if function._has_changed and (faults := ir.faults()):
        raise failure(f"left invalid IR:\n{faults}")
    if function._has_changed:
        function._analyses = {kind: it for kind, it in function._analyses.items() if kind in declared.preserves}
    return function._has_changed


def set_pipeline(*pipelines: Pipeline, target: str = "cpu") -> None:
    """Sets a target's pipelines. If a pass fails for a function, the next is tried. With none, it inherits again."""
    if not all(isinstance(it, Pipeline) for it in pipelines):
        raise TypeError("set_pipeline takes pipelines, and the target by keyword")
    _native.set_pipelines(target, pipelines)
    monitor.follow_settings()


def add_target(name: str, parent: str = "cpu", pipeline: Pipeline | None = None) -> None:
    """Adds a target that inherits its parent's overloads, backend and device, and its pipeline unless one is given."""
    _native.add_target(name, parent)
    if pipeline:
        set_pipeline(pipeline, target=name)


def ir_text(function: Callable[..., Any]) -> str:
    """The typed IR of a function, for the argument types of its latest new kind of call."""
    _explain.compile_calls(function)
    return _native.editable_ir(function.__name__)[-1]


def from_ir(text: str, original: Callable[..., Any]) -> Callable[..., Any]:
    """A function that runs `text`, an edited copy of the `ir_text` of `original`. The original stays as it is."""
    _explain.compile_calls(original)
    return _native.define_edited(original.__name__, text)
