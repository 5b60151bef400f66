"""The `jitpad` command of the package: programs, the piped REPL, and the commands."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

README = re.search(r"(?s)```python\n(.*?)```", Path(__file__).parents[2].joinpath("README.md").read_text())[1]
DOT = """import numpy as np
def dot(a, b):
    s = 0.0
    for i in range(len(a)):
        s += a[i] * b[i]
    return s

v = np.ones(1000)
dot(v, v)
"""


def cells(run, text):
    ran = run(text=text)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_the_readmes_example(run):
    shown = cells(run, README)
    assert shown.count("np.float64(1000000.0)") == 2
    assert "run natively" in shown or "iterations natively" in shown
    assert "inline" in shown and ".entry" in shown


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        (":passes", "inline"),
        (":passes dot --diff", "set_local"),
        (":ir dot", "float64"),
        (":ir dot llvm", "fmul"),
        (":ir dot ptx", ".entry"),
        (":cfg dot", "dot"),
        (":loops dot", "for i in range"),
        (":vars", "float64[1000]"),
        (":help dot", "dot(a, b)"),
        ("dot??", "s += a[i] * b[i]"),
        (":time dot(v, v)", "compil"),
        (":timeit -n 1 -r 2 dot(v, v)", "median"),
        (":print-after ssa\ndot(v, v)", "after ssa"),
        (":why dot", "dot can be compiled"),
        (":reset\nprint('dot' in globals())", "False"),
        (":save kept.py\n:reset\n:load kept.py\ndot(v, v) + 1", "1001.0"),
    ],
)
def test_a_command_on_a_cold_function(run, command, wanted):
    assert wanted in cells(run, f"{DOT}{command}\n").split("\n", 1)[1]


def test_why_gives_every_reason_with_its_line(run):
    program = "import decimal, os\ndef f(x):\n    y = decimal.Decimal(x)\n    return os.getpid() + y\n\nf(1);\n:why f\n"
    shown = cells(run, program)
    assert "f has run in CPython" in shown
    assert re.search(r"y = decimal.Decimal.*decimal.Decimal is a class", shown) and "os.getpid is" in shown


@pytest.mark.parametrize(
    "definition",
    [
        "def f():\n    return os.getpid()\nprint(f())",
        "f = lambda: os.getpid()\nprint(f())",
        "class A:\n    def f(self):\n        return 1\na = A()\nprint(a.f())",
    ],
)
def test_a_device_refuses_what_it_cannot_compile(run, definition):
    ran = run("--target", "cuda", "-c", f"import os\n{definition}")
    assert (
        ran.returncode == 1 and ran.stdout == "" and "UnsupportedError" in ran.stderr and "at <string>:" in ran.stderr
    )


def test_a_program_sees_what_python_would_give_it(run, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/helper.py").write_text("import numba\nNAME = numba.__name__\n")
    (tmp_path / "sub/main.py").write_text(
        '"Doc."\nimport helper, sys\nprint(__name__, __doc__, sys.argv, helper.NAME)\nsys.exit(3)\n'
    )
    ran = run("run", "sub/main.py", "--flag")
    assert (ran.returncode, ran.stdout) == (3, "__main__ Doc. ['sub/main.py', '--flag'] jitpad.numba\n")
    assert run("run", "-m", "json.tool", text="[1]").stdout == "[\n    1\n]\n"


def test_a_standalone_refusal_points_to_the_package(run):
    program = "from fractions import Fraction\nprint(Fraction(1, 2))"
    assert "Python package can run the program" in run("--standalone", "-c", program).stderr
    assert run("-c", program).stdout == "1/2\n"


@pytest.mark.parametrize("decorator", ["", "@njit\n"])
def test_ctrl_c_stops_native_code_and_keeps_the_variables(decorator):
    spin = f"{decorator}def spin(a, n):\n    while a[0] != n:\n        a[0] += 1\n\n"
    start = f":backend eager\nimport numpy as np\nfrom numba import njit\n{spin}a = np.zeros(1)\nspin(a, 5)\n"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "jitpad"], text=True, **pipes) as repl:
        repl.stdin.write(f"{start}print('go', flush=True); spin(a, -1)\n")
        repl.stdin.flush()
        assert "go\n" in iter(repl.stdout.readline, "")
        with pytest.raises(subprocess.TimeoutExpired):
            repl.wait(1)
        repl.send_signal(signal.SIGINT)
        shown, errors = repl.communicate("print(a[0] >= 5)\n", timeout=120)
    assert shown == "True\n" and errors.endswith("KeyboardInterrupt\n")


def test_piped_blocks_keep_their_line_numbers(run):
    result = run(text="def f():\n    x = 1\n    1 / 0\n\nf()\n")
    assert "line 3, in f" in result.stdout + result.stderr


def test_a_profile_shows_cpython_and_the_border(run):
    text = """import time
from numba import njit
@njit
def total(items):
    return sum(items)

def work():
    items = [0.5] * 100_000
    for _ in range(100):
        total(items)
    time.sleep(0.1)

:profile work()
"""
    shown = cells(run, text)
    assert re.search(r"time\.sleep\(0\.1\) .* CPython", shown), shown
    assert re.search(r"in native code, .* in CPython, [\d.]+ m?s crossing between them", shown), shown
