"""The parts of Numba's API that need CPython. Each program in `numba_api` has the real Numba's output beside it."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from jitpad import UnsupportedError, cfunc, njit, objmode, prange, stencil, vectorize
from jitpad.numba import types

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("program", sorted(Path(__file__).parent.glob("numba_api/*.py")), ids=lambda it: it.stem)
def test_a_program_prints_what_numba_does(run, program):
    ran = run("--replace-numba", "run", program)
    assert (ran.stdout, ran.stderr) == (program.with_suffix(".out").read_text(), "")


def test_an_intrinsic_fails_only_where_it_is_used(run):
    text = """
from numba import njit
from numba.core import cgutils
from numba.extending import intrinsic

@intrinsic
def popcount(context, x): ...

print(njit(lambda: 1)())
njit(lambda x: popcount(x))(1)
"""
    ran = run("--replace-numba", "-c", text)
    assert ran.stdout.startswith("1\n") and "popcount is an @intrinsic, which cannot be" in ran.stdout + ran.stderr


def test_a_function_compiled_from_a_syntax_tree():
    import ast

    tree = ast.parse("def f(x):\n    return x + 1")
    tree.body[0].body[0].value.op = ast.Mult()
    names = {}
    exec(compile(tree, "<tree>", "exec"), names)
    compiled = njit(names["f"])
    assert (compiled(5), compiled._refusal) == (5, None)


def test_objmode_never_loses_a_change():
    @njit
    def undeclared():
        x = 1
        with objmode():
            x = 2
        return x

    @njit
    def appends():
        items = [1]
        with objmode():
            items.append(2)
        return len(items)

    with pytest.raises(TypeError, match="has to declare the type of x"):
        undeclared()
    with pytest.raises(UnsupportedError, match="cannot take a list"):
        appends()


def test_compiled_code_catches_a_blocks_exception():
    @njit
    def parse(text):
        try:
            with objmode(value="float64"):
                value = float(text)
        except ValueError:
            return -1.0
        return value

    assert (parse("2"), parse("x")) == (2, -1)


def test_objmode_sees_each_closures_own_objects():
    def logger(log):
        @njit
        def write(x):
            with objmode():
                log.append(x)

        return write

    first, second = [], []
    logger(first)(1)
    logger(second)(2)
    assert (first, second) == ([1], [2])


def test_a_stencil_with_a_computed_index_needs_its_neighborhood():
    with pytest.raises(ValueError, match="'neighborhood' option required"):
        stencil(lambda a, n: a[0] + a[n])(np.ones(3), 1)


def test_a_cfunc_that_cannot_be_compiled_has_no_address(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(UnsupportedError, match="re.compile"):
        cfunc("float64(float64)")(lambda x: x if x else re.compile("")).address  # noqa: B018


@pytest.mark.parametrize("function", [lambda n: 6 // n, lambda n: sum([6 // n for _ in range(1)])])
def test_a_cfuncs_error_is_reported(function, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda it: reported.append(it.exc_type))
    divide = cfunc("int64(int64)")(function).ctypes
    assert (divide(2), divide(0), reported) == (3, 0, [ZeroDivisionError])


def test_a_ufunc_that_cannot_be_compiled_is_handed_over(capsys):
    hashed = vectorize(["int64(int64)"])(lambda x: x.__hash__() if x else 0)
    assert hashed(np.arange(3)).tolist() == [0, 1, 2] and "jitpad: Numba runs" in capsys.readouterr().err


def test_inspection_shows_optimised_code(capsys):
    @njit(parallel=True)
    def double(a):
        for i in prange(len(a)):
            a[i] *= 2

    @njit
    def halve(a):
        for i in range(len(a)):
            a[i] *= 0.5

    double(np.ones(2))
    halve(np.ones(2))
    (signature,) = halve.signatures
    assert "mulpd" in halve.inspect_asm(signature) and '" -> "' in repr(halve.inspect_cfg(signature))
    double.parallel_diagnostics()
    assert re.search(rf"line {double.__code__.co_firstlineno + 2}: .*(thread|parallel)", capsys.readouterr().out)


def test_the_table_of_numbas_api_is_current():
    checked = subprocess.run([sys.executable, ROOT / "scripts/numba-table", "--check"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr


def unaligned(values):
    array = np.frombuffer(bytearray(8 * len(values) + 1), np.float64, offset=1)
    array[:] = values
    assert not array.flags.aligned
    return array


def test_an_unaligned_array_is_read_written_and_viewed():
    @njit
    def bump(pair, same):
        pair[0][0] += 10
        return same.sum(), same, same[1:]

    a = unaligned([1, 2, 3])
    for total in 16, 35:
        found, whole, tail = bump((a,), same=a)
        assert (found, whole is a) == (total, True)
        tail[0] += 9
    assert a.tolist() == [21, 20, 3]


def test_an_unaligned_array_cannot_be_kept_or_written_beside_an_alias():
    a = unaligned([1, 2, 3])
    with pytest.raises(UnsupportedError, match="cannot keep"):
        njit(lambda a: [a])(a)
    assert njit(lambda a, b: a[1] + b[0])(a, a[1:]) == 4
    with pytest.raises(ValueError, match="read-only"):
        njit(lambda a, b: a.fill(0))(a, a[1:])


def test_a_refusal_reaches_another_process_as_an_exception():
    arrived = pickle.loads(pickle.dumps(UnsupportedError("no")))
    assert isinstance(arrived, UnsupportedError) and isinstance(arrived, Exception) and str(arrived) == "no"


def test_recompiling_refuses_changed_options():
    divide = njit(lambda a, b: a / b)
    divide.recompile()
    divide.targetoptions["error_model"] = "numpy"
    with pytest.raises(UnsupportedError, match="decorate it again"):
        divide.recompile()


VARIANTS = """
import numba

def scale(x):
    return FACTOR * x

def variant(factor):
    global FACTOR
    FACTOR = factor
    return numba.njit("int64(int64)")(scale), numba.vectorize(["int64(int64)"])(scale)
"""


def test_a_librarys_function_with_signatures_keeps_its_globals(run, tmp_path):
    (tmp_path / "variants.py").write_text(VARIANTS)
    text = "from variants import *\nall = [*variant(2), *variant(3)]\nprint(*(f(5) for f in all), all[0].py_func(5))"
    (tmp_path / "main.py").write_text(text)
    assert run("--replace-numba", "run", "main.py").stdout == "10 10 15 15 15\n"


def test_a_parallel_ufunc_has_the_results_warnings_and_errors_of_a_serial_one():
    @vectorize(["f8(f8, f8)"], target="parallel")
    def ratio(a, b):
        if a < 0:
            raise ValueError(a)
        return a / b + np.sin(b) * 0

    a = np.arange(1.0, 1e6)
    assert np.array_equal(ratio(a, a[::-1]), a / a[::-1])
    assert np.array_equal(ratio.accumulate(a[:99999]), np.divide.accumulate(a[:99999]))
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        ratio(a, a - 900000)
    a[[500000, 900000]] = -1, -2
    with pytest.raises(ValueError, match="-1"):
        ratio(a, a)


def test_a_ufunc_gains_no_loops_once_compiling_is_disabled():
    add = vectorize(lambda a, b: a + b)
    add._compile_for_argtys((types.int64, types.int64))
    add.disable_compile()
    assert add(np.int32(1), 2) == 3
    with pytest.raises(TypeError, match="not supported for the input types"):
        add(1.5, 2)


PICKY = """
from numba import njit
from numba.core.errors import TypingError
from numba.extending import overload

def own(x): ...

def refuse(x):
    raise TypingError("not for this")

overload(len)(refuse)
overload(own)(refuse)
print(njit(lambda: len("abc"))())
njit(lambda: own(1))()
"""


def test_an_overloads_typing_error_is_raised_only_if_nothing_else_accepts_the_call(run, tmp_path):
    (tmp_path / "main.py").write_text(PICKY)
    ran = run("--replace-numba", "run", "main.py")
    assert ran.stdout == "3\n" and "TypeError: not for this" in ran.stderr
