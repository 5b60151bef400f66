"""Numba's internal modules, its events, and the code that goes to the real Numba because it extends its compiler."""

import importlib
import importlib.util
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

from jitpad import UnsupportedError, njit
from jitpad.numba import _events as event
from jitpad.numba import _paths, types

INTERVAL = Path(__file__).parent / "numba_internals/interval.py"
POPCOUNT = """
import numba
from numba import njit, types

@numba.extending.intrinsic
def popcount(context, x):
    return types.uint64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])

from masks import low_byte

@njit("uint64(uint64)")
def bits(x):
    return popcount(low_byte(x))
"""


def test_a_script_that_imports_the_low_level_api_has_the_real_numba_from_its_start(run, tmp_path):
    (tmp_path / "a.py").write_text("import numba\nprint(numba.__name__)\nfrom numba.core import cgutils")
    ran = run("run", "a.py")
    notice = "jitpad: Numba runs the decorated functions of __main__, because __main__ uses numba.core.cgutils\n"
    assert (ran.stdout, ran.stderr) == ("numba\n", notice)


def test_an_intrinsic_hands_over_only_its_own_module(run, tmp_path):
    (tmp_path / "counting.py").write_text(POPCOUNT)
    (tmp_path / "masks.py").write_text(
        "import numba\n@numba.extending.register_jitable\ndef low_byte(x): return x % 256"
    )
    (tmp_path / "a.py").write_text("""
import numba.core.caching
from numba import njit
from counting import bits
print(bits(256 + 7), type(bits).__module__, type(njit(lambda: 1)).__module__, njit(lambda x: bits(x) * 2)(3))
""")
    ran = run("run", "a.py")
    assert ran.stdout == "3 numba.core.registry jitpad.numba._dispatchers 4\n", ran.stderr
    assert "of counting, because counting uses numba.extending.intrinsic" in ran.stderr


def test_a_function_that_is_handed_over_has_its_overloads_and_events(run):
    ran = run(
        "-c",
        """
from numba import njit, types
from numba.core.event import install_recorder
from numba.extending import overload

def halve(x): ...

@overload(halve)
def _(x):
    return (lambda x: x // 2) if isinstance(x, types.Integer) else None

f = njit(lambda x: halve(x.__hash__()))
with install_recorder("numba:compile") as recorder:
    print(f(9), recorder.buffer[1][1].is_failed, recorder.buffer[-1][1].is_failed)
print(f.get_metadata(f.signatures[0])["timers"]["llvm_lock"] > 0)
""",
    )
    assert ran.stdout == "4 True False\nTrue\n", ran.stderr


def test_every_listed_path_is_numbas():
    root = Path(importlib.util.find_spec("numba").origin).parents[1]
    places = {it: root / it.replace(".", "/") for it in _paths.MODULES}
    assert [
        it for it, path in places.items() if not path.is_dir() and not any(path.parent.glob(f"{path.name}.*"))
    ] == []


@pytest.mark.parametrize("module", ["numba", "numba.typed", "numba.experimental", "numba.extending", "numba.types"])
def test_a_public_name_is_also_where_numba_defines_it(module):
    ours, real = importlib.import_module(f"jitpad.{module}"), importlib.import_module(module)
    for name in ours.__all__:
        value = getattr(real, name, None)
        if getattr(value, "__name__", None) == name and getattr(value, "__module__", "").startswith("numba."):
            assert getattr(importlib.import_module(f"jitpad.{value.__module__}"), name) is getattr(ours, name), name


@pytest.mark.parametrize("use", ["Cache()", "caching.NullCache()", "isinstance(1, caching.Cache)"])
def test_an_internal_name_fails_where_it_is_used(run, use):
    text = f"from numba.core import caching\nclass Cache(caching.Cache): ...\nprint('defined')\n{use}"
    ran = run("--replace-numba", "-c", text)
    assert ran.stdout.startswith("defined\n") and "UnsupportedError: numba.core.caching." in ran.stdout + ran.stderr


def test_the_number_of_threads_can_be_set_until_it_is_needed(run):
    text = "import numba\nfor n in 37, 2:\n    numba.config.NUMBA_NUM_THREADS = n\n    print(numba.get_num_threads())"
    ran = run("-c", text)
    assert ran.stdout.startswith("37\n") and "is already fixed" in ran.stdout + ran.stderr


def test_events_that_jitpad_lacks_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba.core.event", None)
    with pytest.raises(UnsupportedError, match="no numba:run_pass events"):
        event.register("numba:run_pass", event.RecordingListener())


def test_a_declared_signature_has_one_event_and_a_listener_may_call_compiled_code():
    first, negate = njit("float64(float64[:])")(lambda a: a[0]), njit(lambda x: -x)
    heard = []

    class Listener(event.Listener):
        def on_start(self, started):
            heard.append((started.data["args"], negate(1)))

        def on_end(self, ended):
            heard.append((ended.is_failed, negate(2)))

    negate(0)
    with event.install_listener("numba:compile", Listener()):
        assert first(np.ones(2)) == first(np.ones(4)[::2]) == 1
    assert heard == [((types.float64[:],), -1), (False, -2)]
    assert first.get_metadata(heard[0][0])["timers"]["compiler_lock"] > 0


def test_a_notebook_that_defines_a_type_prints_what_numba_does(run, tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, INTERVAL.read_text().split("\n# %%\n")))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "interval.ipynb")
    ran = run("run", "interval.ipynb")
    notice = "jitpad: Numba runs all decorated functions, because __main__ defines the Numba type IntervalType\n"
    assert (ran.stdout, ran.stderr) == (INTERVAL.with_suffix(".out").read_text(), notice)


def test_a_setting_of_numbas_compiler_hands_over_or_is_refused(run):
    text = (
        "import numba as nb\nnb.config.NRT_STATS = 1\nprint(type(nb.njit(lambda: 1)).__module__, nb.config.NRT_STATS)"
    )
    assert run("-c", text).stdout == "numba.core.registry 1\n"
    ran = run("--replace-numba", "-c", text)
    assert "setting numba.config.NRT_STATS is not supported" in ran.stdout + ran.stderr
