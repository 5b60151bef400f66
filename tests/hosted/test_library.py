"""Tests of the package as a library, in a program that does not load the extension."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from jitpad import UnsupportedError, cuda, njit, prange, vectorize

PROGRAMS = Path(__file__).parents[1] / "programs"
DECORATED = [it for name in ("numba", "cuda") for it in sorted(PROGRAMS.glob(f"{name}/*.out"))]


def python(tmp_path, text):
    (tmp_path / "program.py").write_text(text)
    ran = subprocess.run([sys.executable, "program.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    return ran


@pytest.mark.parametrize("answer", DECORATED, ids=lambda it: f"{it.parent.name}/{it.stem}")
def test_the_engines_decorated_programs(run, answer):
    ran = run("--replace-numba", "run", answer.with_suffix(".py"))
    assert (ran.stdout, ran.returncode) == (answer.read_text(), answer.with_suffix(".err").exists()), ran.stderr


def test_arrays_are_not_copied():
    @njit(parallel=True)
    def fill(a):
        for i in prange(len(a)):
            a[i] = i
        return a, a[1:]

    a = np.zeros(10)
    same, tail = fill(a[::2])
    assert a.tolist() == [0, 0, 1, 0, 2, 0, 3, 0, 4, 0] and same.base is a and tail.base is a


def test_a_ufunc_and_a_kernel():
    @vectorize
    def twice(x):
        return 2 * x

    @cuda.jit
    def bump(a):
        a[cuda.grid(1)] += 1

    a = twice(np.arange(4.0))
    bump[1, 4](a)
    assert a.tolist() == [1, 3, 5, 7]


def test_an_error_is_pythons_and_names_its_line():
    @njit
    def at(a, i):
        return a[i]

    with pytest.raises(IndexError) as raised:
        at(np.zeros(2), 5)
    line = at.py_func.__code__.co_firstlineno + 2
    assert raised.value.__notes__ == [f"at {__file__}:{line}"] and raised.traceback[-1].lineno + 1 == line


def test_without_numba_what_cannot_be_compiled_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(UnsupportedError, match="Fraction is a class"):
        njit(lambda: Fraction(1))()


def test_with_numba_it_is_handed_over(tmp_path):
    ran = python(tmp_path, "import jitpad\n@jitpad.njit\ndef f(x):\n    return x.__hash__() + 1\nprint(f(2), f(3))")
    [notice] = ran.stderr.splitlines()
    assert ran.stdout == "3 4\n" and notice.startswith("jitpad: Numba runs f, because")


@pytest.mark.parametrize("order", ["jitpad numba", "numba jitpad"])
def test_jitpad_and_numba_compile_in_one_process(tmp_path, order):
    program = f"""
import importlib
def total(n):
    s = 0
    for i in range(n):
        s += i % 7
    return s
for name in {order.split() * 2}:
    print(importlib.import_module(name).njit(total)(700_000_000))
"""
    assert python(tmp_path, program).stdout == "2100000000\n" * 4


def test_auto_takes_one_function_and_leaves_the_rest(tmp_path):
    program = """
import builtins, sys, jitpad
from jitpad._auto.profiles import profile_of
def total(n):
    s = 0
    for i in range(n):
        s += i % 7
    return s
@jitpad.auto
def chosen(n):
    s = 0
    for i in range(n):
        s += i % 7
    return s
print(total(7_000_000), chosen(70_000_000))
print([profile_of(it.__code__).loops[0].iterations > 0 for it in (total, chosen)], type(builtins.__import__).__name__)
"""
    assert python(tmp_path, program).stdout == "21000000 210000000\n[False, True] builtin_function_or_method\n"


TABLE, SCALE = np.arange(4.0), 2


def test_repeated_calls_see_every_change(monkeypatch):
    offset = 1

    def mix(pair, weight=np.float32(1), *, rows):  # noqa: B008
        return (pair[0] + pair[1][0]) * weight * SCALE + offset + TABLE[1], rows, rows[1:], pair[0] > 0

    compiled, grid = njit(mix), np.arange(12.0).reshape(3, 4)
    calls = [((1, TABLE), {"rows": grid}), ((-1.5, grid[:, 1]), {"rows": grid.T, "weight": np.float32(3)})]
    calls += [((2, TABLE), {"weight": np.int8(-3), "rows": rows}) for rows in (grid[::2, ::2], grid[::2, ::2].T)]
    for offset in (1, 1, 1, 2, 0.5):  # noqa: B007
        monkeypatch.setitem(globals(), "TABLE", TABLE + 1)
        monkeypatch.setitem(globals(), "SCALE", SCALE + 1)
        for pair, keywords in calls * 3:
            total, rows, tail, is_positive = compiled(pair, **keywords)
            assert (total, is_positive) == mix(pair, **keywords)[::3] and rows is keywords["rows"]
            assert np.shares_memory(tail, rows) and np.array_equal(tail, rows[1:])
    with pytest.raises(TypeError, match="unexpected keyword argument 'a b'"):
        compiled((1, TABLE), **{"a b": 1})


def test_a_function_is_not_pickled_without_its_overload(run):
    program = """import pickle
from jitpad import njit
from jitpad.numba.extending import overload
def answer(): return 1
overload(answer)(lambda: lambda: 2)
pickle.dumps(njit(lambda: 3))
pickle.dumps(njit(lambda: answer()))"""
    assert "line 7" in (errors := run("-c", program).stderr) and "uses an overload of answer" in errors, errors
