"""Checks that programs behave the same with and without jitpad, whether transactions commit or bail out."""

import functools
import re
import subprocess
import sys
from pathlib import Path

import pytest

OWN = sorted(Path(__file__).with_name("programs").glob("*.py"))
SHARED = [it for name in ("core", "arrays") for it in sorted(Path(__file__).parents[1].glob(f"programs/{name}/*.py"))]

# Runs the `jitpad` command, and prints the numbers of commits and bailouts at exit.
COMMAND = """
import atexit, sys
from jitpad.__main__ import main
from jitpad._auto import profiles, sites

def count():
    all = [site for it in set(profiles.profiles.entries.values()) for site in (it.calls, *vars(it).get("loops", ()))]
    print("transactions:", sum(it.commits for it in all), sum(it.bailouts for it in all), file=sys.stderr)

sites.mode.bail_at = {}
# Lift the budget, so that a slow build or machine compiles as much as a fast one.
sites.budget.credit = 1000
atexit.register(count)
main()
"""


def outcome(*command):
    ran = subprocess.run([sys.executable, *map(str, command)], capture_output=True, text=True, timeout=400)
    counts = re.search(r"transactions: (\d+) (\d+)\n", ran.stderr)
    errors = ran.stderr.replace(counts[0], "") if counts else ran.stderr
    return (ran.returncode, ran.stdout, errors), counts and tuple(map(int, counts.groups()))


@functools.cache
def in_cpython(program):
    return outcome(program)[0]


def transactions(program, backend, bail_at=None):
    """Checks that the program behaves as in CPython, and returns its numbers of commits and bailouts."""
    ours, counts = outcome("-c", COMMAND.format(bail_at), "--backend", backend, "run", program)
    for got, wanted in zip(reversed(ours), reversed(in_cpython(program)), strict=True):
        assert got == wanted
    return counts


@pytest.mark.parametrize("program", OWN, ids=lambda it: it.stem)
class TestAcrossTheBorder:
    def test_when_hot(self, program):
        commits, _ = transactions(program, "auto")
        # Only `loops` must commit. The others are so short that a busy machine's few samples may miss their hot code.
        assert commits > 0 or program.stem != "loops"

    def test_at_once(self, program):
        assert transactions(program, "eager")[0] > 0

    @pytest.mark.parametrize("poll", [1, 5])
    def test_with_a_forced_bailout(self, program, poll):
        assert transactions(program, "eager", poll)[1] > 0


@pytest.mark.parametrize("poll", [None, 2])
@pytest.mark.parametrize("program", SHARED, ids=lambda it: it.stem)
def test_the_engines_programs(program, poll):
    transactions(program, "eager", poll)


def test_numbers_keep_their_identity_where_a_program_compares_it(tmp_path):
    program = tmp_path / "rotation.py"
    program.write_text("""
def rotate(items, times):
    for _ in range(times):
        items.append(items.pop(0))


numbers = [1000 + n for n in range(5)]
first = numbers[0]
for _ in range(3):
    rotate(numbers, 5001)
    print(first - 1, [number is first for number in numbers])
""")
    assert transactions(program, "eager") == (0, 0)


def test_that_holds_for_a_comparison_in_another_module(tmp_path):
    (tmp_path / "checks.py").write_text("def is_first(items, item):\n    return items[0] is item\n")
    program = tmp_path / "swap.py"
    program.write_text("""
import checks

def swap(items):
    for _ in range(3):
        items.reverse()

pairs = [(n, n) for n in range(2)]
last = pairs[-1]
swap(pairs)
print(checks.is_first(pairs, last))
""")
    assert transactions(program, "eager") == (0, 0)


def test_strings_keep_their_identity(tmp_path):
    program = tmp_path / "sentinel.py"
    program.write_text("""
MISSING = "not found"

def fill(items, count):
    made = "x" * count
    for _ in range(count):
        items += [MISSING, items[0], made, "empty"]

items = ["-".join("abc")]
fill(items, 2)
print(items[1] is MISSING, len({id(it) for it in items}), id(items[4]) == id("empty"))
""")
    assert transactions(program, "eager")[0] > 0


def test_an_overflow_in_an_inlined_function_is_learnt_at_once(tmp_path):
    program = tmp_path / "overflow.py"
    program.write_text("""
def step(n):
    return n * 17

def total(count):
    n = 1
    for _ in range(count):
        n = step(n)
    return n

print(total(50))
""")
    assert transactions(program, "eager") == (1, 1)


PARSING = """
import ast

class Slow:
    def __init__(self):
        self.cycle = self

    def __del__(self):
        total = 0
        for i in range(2_000_000):
            total += i

Slow()
print(len(ast.parse("x = [1, (2, 3)]\\n" * 2000).body))
"""


def test_a_hot_finalizer_does_not_disturb_a_parse(run, tmp_path):
    (tmp_path / "main.py").write_text(PARSING)
    assert run("run", "main.py").stdout == "2000\n"
