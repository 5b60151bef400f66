"""Decorated functions on threads, in other processes, and in pickles."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jitpad import njit, objmode

# How long the stress test runs. A minute is a fair trial.
STRESS_SECONDS = float(os.environ.get("JITPAD_STRESS_SECONDS", 2))
OFFSET = 0


@njit
def read(flags, at):
    return flags[at]


@njit(nogil=True)
def wait_for_flag(flags):
    """Raises the first flag, and spins until another thread raises the second."""
    flags[0] = 1
    # The random draw keeps the flag from being read only once.
    while np.random.random() < 2 and not read(flags, 1):
        pass
    return OFFSET


def started(pool):
    flags = np.zeros(2)
    waiting = pool.submit(wait_for_flag, flags)
    while not flags[0] and not waiting.done():
        time.sleep(0.001)
    return flags, waiting


def test_nogil_calls_run_beside_each_other_and_the_compiler():
    with ThreadPoolExecutor() as pool:
        calls = [started(pool), started(pool)]
        answer = njit(lambda x: x + OFFSET + 1)(1)
        are_running = [not waiting.done() for _, waiting in calls]
        for flags, _ in calls:
            flags[1] = 1
    assert (answer, are_running, [waiting.result() for _, waiting in calls]) == (2, [True, True], [0, 0])


def test_a_running_call_keeps_its_code_and_its_globals(monkeypatch):
    with ThreadPoolExecutor() as pool:
        flags, waiting = started(pool)
        monkeypatch.setitem(globals(), "OFFSET", 0.5)
        later = pool.submit(wait_for_flag, np.ones(2))
        time.sleep(0.1)
        flags[1] = 1
    assert (waiting.result(), later.result()) == (0, 0.5)


def test_a_block_that_changes_its_callers_global_is_an_error_and_no_deadlock():
    inner = njit(lambda: OFFSET)

    @njit
    def outer():
        with objmode():
            globals()["OFFSET"] += 1
            try:
                inner()
            finally:
                globals()["OFFSET"] -= 1
        return OFFSET

    with pytest.raises(BaseException, match="still running has another value"):
        outer()


def test_ctrl_c_stops_a_nogil_call_on_the_main_thread_only():
    with ThreadPoolExecutor() as pool:
        flags, waiting = started(pool)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            wait_for_flag(np.zeros(2))
        flags[1] = 1
    assert waiting.result() == 0


def test_a_hot_caller_does_not_keep_nogil_calls_apart(run):
    text = """
:backend eager
import numba, numpy as np
from concurrent.futures import ThreadPoolExecutor
spin = numba.njit(nogil=True)(lambda n: np.arange(n).sum())
def task(n):
    return spin(n)

with ThreadPoolExecutor(1) as pool:
    print(list(pool.map(task, [3] * 9))[0])

:why task
"""
    assert "calls a nogil function" in run(text=text).stdout


def test_each_thread_has_its_own_random_stream():
    seed, draw = njit(lambda n: np.random.seed(n)), njit(nogil=True)(lambda: np.random.random())
    seed(1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(seed, 2).result()
        drawn = draw(), pool.submit(draw).result()
    assert drawn == tuple(np.random.RandomState(n).random() for n in (1, 2))


def test_eight_threads_call_redefine_and_collect():
    source = """
@njit(nogil=True, parallel={parallel})
def f(a, n):
    total = 0
    for i in prange(n):
        rows = [a[:2], TABLE]
        total += step(i) + int(rows[i % 2][0]) + len(NAME + "!")
    return total, a[1:], np.full(3, {k})
"""
    import jitpad

    shared = {"njit": njit, "prange": jitpad.prange, "np": np, "TABLE": np.ones(2), "NAME": "ab"}
    shared["step"] = njit(lambda i: 2 * i)
    latest = {}
    ones = np.ones(4)
    deadline = time.monotonic() + STRESS_SECONDS

    def work(thread):
        rounds = 0
        while time.monotonic() < deadline or rounds == 0:
            rounds += 1
            if rounds % 8 == 1:
                k, names = 8 * rounds + thread, {}
                exec(source.format(k=k, parallel=thread % 2 == 0), shared, names)
                latest[thread] = k, names["f"]
                # Equal values of new identities and functions of new code invalidate what is running.
                shared["TABLE"] = np.ones(2, "f8" if rounds % 16 == 1 else "i4")
                if thread == 0:
                    exec(f"step = njit(lambda i: 2 * i + {k} - {k})", shared)
            k, f = list(latest.values())[rounds % len(latest)]
            n = 10 ** (rounds % 6)
            total, tail, made = f(ones, n)
            assert (total, tail.base is ones, made.tolist()) == (n * (n - 1) + 4 * n, True, [k] * 3)
            if rounds % 32 == 0:
                gc.collect()
        return rounds

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_an_importable_function_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(read)) is read and len(pickle.dumps(read)) < 100


CELL = """
import math
import numpy as np
from numba import guvectorize, njit, stencil, vectorize
from numba.extending import register_jitable

SCALE = 3

@register_jitable
def helper(x, power=2):
    return math.pow(x, power) * SCALE

@njit
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)

def make(offset):
    return njit("f8(i8)")(lambda n: helper(factorial(n)) + offset)

ufunc = vectorize(lambda x: helper(x))
smooth = stencil(lambda a: a[-1] + a[1], cval=np.nan)

@guvectorize(["(f8[:], f8[:])"], "(n)->()")
def first(a, out):
    out[0] = helper(a[0])
"""


@pytest.mark.parametrize("pickler", ["pickle", "cloudpickle"])
def test_a_cells_functions_run_natively_in_a_process_that_never_saw_it(run, tmp_path, pickler):
    dump = f"import {pickler} as p\nbefore = p.dumps(make(0.5))\nSCALE = 4\n"
    dump += "open('all', 'wb').write(p.dumps((before, p.dumps(factorial), make(1), ufunc, smooth, first)))"
    assert run("-c", CELL + dump).returncode == 0
    load = """
import pickle, sys, numpy as np
sys.modules["numba"] = None
before, factorial, after, ufunc, smooth, first = pickle.load(open("all", "rb"))
print(pickle.loads(before)(3), after(3), pickle.loads(factorial)(4), pickle.loads(factorial).signatures)
print(ufunc(np.arange(2)), smooth(np.arange(3.0)), first(np.ones((1, 2))))
"""
    ran = subprocess.run([sys.executable, "-c", load], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ran.stdout == "108.5 145.0 24 [(int64,)]\n[0. 4.] [nan  2. nan] [4.]\n", ran.stderr


def test_a_sample_that_is_slow_to_end_does_not_hang_the_next():
    text = """
import sys, time
from jitpad._auto.sampler import Sampler

class Slow:
    def __del__(self):
        time.sleep(0.03)

def take(frame, functions):
    sys.settrace(lambda *event: None)
    (lambda: taken.append(1))()
    sys.settrace(None)
    functions.append(Slow())

taken = []
Sampler(take).start()
while len(taken) < 5:
    pass
print("sampled")
"""
    ran = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, timeout=60)
    assert ran.stdout == "sampled\n", ran.stderr


def test_a_worker_sees_a_global_array_that_has_changed(run, tmp_path):
    text = """
import multiprocessing, numba, numpy as np

WEIGHTS = np.ones(3)

@numba.njit
def weigh(x):
    return x * WEIGHTS.sum()

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        before = pool.apply(weigh, (1,))
        WEIGHTS[0] = 10
        print(before, pool.apply(weigh, (1,)), weigh(1))
"""
    (tmp_path / "program.py").write_text(text)
    ran = run("run", "program.py")
    assert ran.stdout == "3.0 12.0 12.0\n", ran.stderr


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_of_processes(run, tmp_path, method):
    text = f"""
import multiprocessing, numba, numpy as np

@numba.njit(parallel=True)
def total(n):
    s = 0
    for i in numba.prange(n):
        s += i
    return s

@numba.njit
def draw():
    return np.random.random()

def task(n):
    return total(n), draw(), type(total).__module__

if __name__ == "__main__":
    task(10**6)
    with multiprocessing.get_context("{method}").Pool(2, maxtasksperchild=1) as pool:
        totals, draws, modules = zip(*pool.map(task, [10**6] * 2, 1))
        print(set(totals), len(set(draws)), modules[0].partition(".")[0], pool.map(total, [4]))
"""
    (tmp_path / "program.py").write_text(text)
    ran = run("run", "program.py")
    assert ran.stdout == "{499999500000} 2 jitpad [6]\n", ran.stderr


@pytest.mark.parametrize(
    ("variables", "before", "expected"),
    [
        ({"NUMBA_NUM_THREADS": "3", "OMP_NUM_THREADS": "1"}, "", 3),
        ({"OMP_NUM_THREADS": "1,4"}, "", 1),
        ({"OMP_NUM_THREADS": "64"}, "os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:1])", 1),
    ],
)
def test_the_number_of_threads(variables, before, expected):
    text = f"import os\n{before}\nimport jitpad\nprint(jitpad.get_num_threads())"
    others = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    ran = subprocess.run([sys.executable, "-c", text], env=others | variables, capture_output=True, text=True)
    assert ran.stdout == f"{expected}\n", ran.stderr
