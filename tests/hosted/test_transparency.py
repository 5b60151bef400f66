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
