"""A quick run of the fuzzer, and a check that it can fail. The JITPAD environment variable names the binary."""

import os
import re
import subprocess
import sys
from pathlib import Path

from oracle import Oracle
from program import Program
from shrink import variants
from ways import WAYS

# A deliberate bug: `//` rounds towards zero, which is wrong only for a negative quotient with a remainder.
MISCOMPILE = """
import operator
from numba import types
from numba.extending import overload

@overload(operator.floordiv)
def _(a, b):
    if isinstance(a, types.Integer) and isinstance(b, types.Integer):
        return lambda a, b: divmod(a, b)[0] + (a % b != 0 and (a < 0) != (b < 0))
"""


def fuzz(options: str, *more: str, binary: str | None = None) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(Path(__file__).parent), binary or os.environ["JITPAD"], *options.split(), *more]
    return subprocess.run(command, capture_output=True, text=True)


def test_every_way_agrees_with_cpython() -> None:
    run = fuzz("--count 90 --batch 3 --full 0.6 --occasional 0.3 --jobs 2")
    assert run.returncode == 0, run.stdout + run.stderr
    assert all(f"agreed with CPython on {way}" in run.stdout for way in WAYS), run.stdout


def test_long_programs_of_mixed_types_agree_with_cpython() -> None:
    run = fuzz("--kinds mixed --count 24 --batch 3 --ways cranelift --jobs 2")
    assert run.returncode == 0 and re.search(r"2\d agreed with CPython", run.stdout), run.stdout + run.stderr


def test_classes_and_big_ints_agree_with_cpython() -> None:
    run = fuzz("--kinds classes big --count 24 --batch 3 --full 0.7 --ways cranelift --jobs 2")
    assert run.returncode == 0 and re.search(r"2\d agreed with CPython", run.stdout), run.stdout + run.stderr


def test_calls_across_the_border_agree_with_cpython() -> None:
    package = Path(sys.executable).with_name("jitpad")
    run = fuzz("--hosted --count 150 --batch 5 --full 0.6 --occasional 0.5 --jobs 2", binary=str(package))
    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(r"(?s)[1-9]\d+ bailouts on bailing.*[1-9]\d+ commits on hosted", run.stdout), run.stdout


def test_long_nests_leave_what_cpython_leaves() -> None:
    command = [sys.executable, str(Path(__file__).with_name("nests.py")), os.environ["JITPAD"], "--count", "40"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0 and "0 of 40 nests differ" in run.stdout, run.stdout + run.stderr


def test_an_injected_miscompile_is_found_and_shrunk() -> None:
    run = fuzz("--kinds numba --ways cranelift --full 1 --batch 5 --failures 1", "--setup", MISCOMPILE)
    assert run.returncode == 1 and "differs on cranelift" in run.stdout, run.stdout + run.stderr
    function = run.stdout.split("--- CPython")[0].splitlines()[1:-1]
    assert any("//" in line or "helper" in line for line in function) and len(function) < 10, run.stdout


def test_the_oracle_wraps_what_a_builtin_returns_under_njit() -> None:
    function = "@njit\ndef f(a, b, x, y, u, v, k, m):\n    return list(map(abs, [a]))"
    answer = Oracle().answer(Program("numba", function, (f"4 0 0 {-(2**63)} 0 0 0",)))
    assert answer and f"[{-(2**63)}]" in answer


def test_a_smaller_program_is_still_one_cell() -> None:
    smaller = list(variants("def f():\n    a = 1\n    b = 2\n    def g():\n        pass"))
    assert smaller and not any("\n\n" in text for text in smaller)
