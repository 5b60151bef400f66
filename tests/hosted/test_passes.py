"""Passes, pipelines and targets that are written in Python, and IR that Python edits."""

import math

import numpy as np
import pytest

import jitpad
from jitpad import PassError, Pipeline, njit, register_pass, set_pipeline
from jitpad.analyses import Dominators, Liveness, Loops, Ranges
from jitpad.ir import Analysis, Builder, Constant, Edge, Terminator, Value


@pytest.fixture(autouse=True)
def reset():
    yield
    set_pipeline()


def use(body, after="fold", stage="typed"):
    set_pipeline()
    register_pass("mine", stage=stage)(body)
    set_pipeline(Pipeline.default().add("mine", after=after))


@njit
def total(a, k):
    s = 0.0
    for i in range(len(a)):
        s += a[i] * math.sqrt(k) / 4.0
    return s


ONES = np.ones(10)


def halve_divisors(function):
    changed = False
    for inst in function.instructions():
        match inst:
            case Value("div", [x, Constant(4.0)]):
                inst.replace_with(Builder(inst).emit("mul", x, 0.5))
                changed = True
    return changed


@pytest.mark.parametrize(("stage", "after"), [("typed", "fold"), ("lowered", "lower")])
def test_a_pass_changes_the_answer(stage, after):
    use(halve_divisors, after, stage)
    assert total(ONES, 4.0) == 10
    set_pipeline()
    assert total(ONES, 4.0) == 5


def test_a_pass_on_untyped_ir():
    def subtract(function):
        for inst in function.instructions():
            if inst.op == "py.truediv":
                inst.replace_with(Builder(inst).emit("py.sub", inst.operands[0], 1))
        return True

    use(subtract, "ssa", "untyped")
    assert total(ONES, 9.0) == 20


def test_registering_again_replaces_the_pass_in_its_pipelines():
    use(lambda function: False)
    assert total(ONES, 4.0) == 5
    register_pass("mine")(halve_divisors)
    assert total(ONES, 4.0) == 10
    with pytest.raises(ValueError, match="works on lowered IR"):
        register_pass("mine", stage="lowered")(halve_divisors)
    with pytest.raises(ValueError, match="registered already"):
        register_pass("cse")(halve_divisors)


def test_analyses_and_moving():
    seen = {}

    def hoist(function):
        (loop,) = function.analysis(Loops)
        (root,) = [inst for inst in loop.instructions() if inst.op == "sqrt"]
        seen.update(line=root.line, live=root.operands[0] in function.analysis(Liveness).live_in(loop.header))
        assert function.analysis(Dominators).dominates(loop.header, root.block) and loop.is_invariant(root.operands[0])
        assert function.analysis(Ranges).bounds(loop.header.params[0])[0] == 0
        Builder(loop.entries[0]).move(root)
        assert loop.is_invariant(root)
        return True

    use(hoist)
    assert total(ONES, 4.0) == 5
    assert seen == {"line": total.py_func.__code__.co_firstlineno + 4, "live": True}


def test_a_pass_builds_control_flow():
    def clamp(function):
        (block,) = [it for it in function.blocks if it.terminator.kind == "return"]
        result, exit = block.terminator.value, function.add_block()
        exit.terminator = Terminator("return", exit.add_param(result))
        block.terminator = Terminator(
            "branch", Builder(block).emit("gt", result, 7), [Edge(exit, [7]), Edge(exit, [result])]
        )
        return True

    use(clamp)
    assert (total(ONES, 4.0), total(ONES, 100.0)) == (5, 7)


@pytest.mark.parametrize(("preserves", "computed"), [(True, 1), (False, 2)])
def test_the_class_form_keeps_what_it_preserves(preserves, computed):
    class Count(Analysis):
        times = 0

        def __init__(self, function):
            Count.times += 1

    class Noop(jitpad.Pass):
        requires = (Count,)

        def run(self, function):
            Builder(function.blocks[0]).emit("neg", function.params[1])
            return True

    Noop.preserves = [Count] * preserves
    use(Noop)
    set_pipeline(Pipeline.of("cpu").add("mine", after="mine"))
    assert (total(ONES, 4.0), Count.times) == (5, computed)


def first(function, op):
    return next(inst for inst in function.instructions() if inst.op == op)


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (lambda f: 1 / 0, "raised ZeroDivisionError"),
        (lambda f: first(f, "sqrt").erase() or True, "is not defined on every path"),
        (lambda f: Builder(first(f, "div")).emit("xor", f.params[1], 1.0), "wrong operand types"),
        (lambda f: first(f, "sqrt").replace_with(1.0), "changed the function, but returned None"),
        (lambda f: first(f, "sqrt").replace_with(f.params[0]), "cannot be replaced by a value of type float64"),
        (lambda f: Builder(f.blocks[0]).emit("routine[release]", f.params[1]), "cannot be made from its text"),
        (lambda f: Builder(f.blocks[0]).emit("mull", f.params[1], 2), "expected an operation"),
        (lambda f: f.constant(300, "uint8"), "300 is no uint8"),
        (lambda f: total(ONES, 1.0), "cannot be called while jitpad is compiling"),
    ],
)
def test_a_broken_pass_is_named_and_costs_nothing_else(body, fault):
    use(body)
    with pytest.raises(PassError, match=f"(?s)compiling total.*the pass 'mine' .*{fault}"):
        total(ONES, 4.0)
    set_pipeline(Pipeline.of("cpu"), Pipeline.default())
    assert total(ONES, 4.0) == 5


def test_a_function_cannot_be_changed_after_its_pass():
    kept = []
    use(kept.append)
    total(ONES, 4.0)
    with pytest.raises(RuntimeError, match="no pass is running"):
        first(kept[0], "sqrt").erase()


def test_pipelines_are_checked_when_they_are_built():
    assert Pipeline(Pipeline.default().passes).remove("dce#2").passes.count("dce") == 1
    set_pipeline(Pipeline.default().remove("loop-vectorize"))
    with pytest.raises(ValueError, match="loop-vectorize"):
        Pipeline.of("cpu").remove("loop-vectorize")
    with pytest.raises(ValueError, match="needs 'infer'"):
        Pipeline.default().remove("infer")
    with pytest.raises(ValueError, match="no pass is named 'nope'"):
        Pipeline.default().add("nope", after="fold")


def test_commands_show_a_pass_and_a_target_from_python(run):
    text = """import jitpad
def f(x):
    return x + 1.5

@jitpad.register_pass("more")
def more(function):
    add = next(it for it in function.instructions() if it.op == "add")
    add.operands = [add.operands[0], 2.5]
    return True

jitpad.add_target("generous", "cpu", jitpad.Pipeline.default().add("more", after="fold"))
:compare cpu vs generous f(1.0)
:pipeline add more after dce
f(1.0)
:print-after more --diff
f(1.0)
:passes f
"""
    ran = run(text=text)
    assert ran.stderr == ""
    for wanted in ("THE ANSWERS DIFFER", "\n3.5\n", "--- IR after more", "add v1, 2.5", "\n more  "):
        assert wanted in ran.stdout


def test_ir_text_is_edited_and_called():
    total(ONES, 4.0)
    doubled = jitpad.from_ir(jitpad.ir_text(total).replace("4.0", "2.0"), total)
    assert (doubled(ONES, 4.0), total(ONES, 4.0)) == (10, 5)
    with pytest.raises(jitpad.UsageError, match="line 1: expected a stage"):
        jitpad.from_ir("nonsense", total)
