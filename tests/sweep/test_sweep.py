"""Runs a sample of the sweep, and checks that its cases cover every supported name."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from calls import Case, all_cases, supported_names
from check import verdict
from runners import Raised, Refused
from test_device_types import VECTOR

TESTS = Path(__file__).parents[1]
# Functions that make classes, plot, wait or need a device have no value to compare per dtype, so other tests must call
# them.
TESTED_ELSEWHERE = re.compile(r"abc|dataclasses|enum|matplotlib|numba|sys|time|tqdm|typing|warnings|collections\.abc")
FILES_AND_SETTINGS = """exit input open print quit load loadtxt genfromtxt save savetxt savez savez_compressed errstate
    seterr printoptions set_printoptions""".split()
FOR_CLASSES = """attrname cached_property classmethod deleter fget func getattr getter hasattr id namedtuple
    object property setattr setter staticmethod super total_ordering""".split()


def test_every_supported_name_has_a_case():
    covered = {(owner, name) for case in all_cases() for owner in case.owners for name in case.identifiers}
    patterns = "programs/**/*.py", "engine/*.rs", "frontends/*.py", "sweep/test_files.py"
    called = {
        word for pattern in patterns for path in TESTS.glob(pattern) for word in re.findall(r"\w+", path.read_text())
    }
    names = supported_names((TESTS.parent / "docs/supported.md").read_text())
    # These classes are listed for their attributes, and programs get their instances without naming them.
    classes = {owner.rpartition(".")[2] for owner, _ in names} | {"CClass", "RClass", "IndexExpression", "nd_grid"}

    def is_tested(owner, name):
        if name in classes or re.fullmatch(r"[A-Z]\w+(Result|Info)|Artist|Reduce", name):
            return True
        # test_libdevice.py and test_device_types.py take their names from the same page.
        return (
            owner.endswith(("libdevice", "fp16", "bf16"))
            or (owner == "numba.cuda" and bool(VECTOR.fullmatch(name)))
            or name in called
            and bool(TESTED_ELSEWHERE.match(owner) or name in FILES_AND_SETTINGS + FOR_CLASSES)
        )

    assert len(names) > 1000
    assert [it for it in sorted(names - covered) if not is_tested(*it)] == []


@pytest.mark.parametrize(("way", "share"), [("native", 0.02), ("hosted", 0.01), ("njit", 0.01)])
def test_a_seeded_share_agrees(way, share):
    command = [sys.executable, Path(__file__).parent, "--jobs", "2", "--ways", way, "--share", str(share)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"(\d+) agreed", result.stdout)[1]) > 100


@pytest.mark.parametrize(
    ("got", "python", "numba", "expected"),
    [
        (np.ones(2, "f4"), np.ones(2), None, "DIFFERED"),
        (np.array([-0.0]), np.array([0.0]), None, "DIFFERED"),
        (1, True, None, "DIFFERED"),
        (1, Raised("ValueError", "no"), None, "DIFFERED"),
        (Raised("ValueError", "no"), Raised("ValueError", "never"), None, "REWORDED"),
        (Refused("too large"), 1, None, "refused"),
        (1, 2, 3, "DIFFERED"),
        (np.ones(2), np.ones(2), np.ones(2, "f4"), "DIFFERED"),
        (2, 2, 3, "agreed"),
    ],
)
def test_the_judge_tells_answers_apart(got, python, numba, expected):
    outcomes = (it if it is None or isinstance(it, Raised | Refused) else (it, []) for it in (got, python, numba))
    assert verdict(*outcomes, Case((), "", "x")) == expected
