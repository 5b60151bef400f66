"""Measures the worst error of the vector math, and of NumPy's, in units of the last place.

python tests/benchmarks/accuracy.py target/release/jitpad

The reference is NumPy in `longdouble`, which on x86-64 has 11 bits more than `float64`.
"""

import argparse
import os
import subprocess
import tempfile

import numpy as np
from numpy.typing import NDArray

EXPRESSIONS = [f"np.{name}(x)" for name in "exp exp2 expm1 sinh cosh tanh sin cos tan".split()]
EXPRESSIONS += [f"np.{name}(np.abs(x))" for name in "log log2 log10 log1p".split()] + ["np.abs(x) ** y"]
EXPRESSIONS += [f"np.{name}(x)" for name in "arctan arcsinh cbrt".split()] + ["np.arctan2(x, y)", "np.hypot(x, y)"]
EXPRESSIONS += [f"np.{name}(x / 1024)" for name in "arcsin arccos arctanh".split()] + ["np.arccosh(np.abs(x))"]
COUNT = 1_000_000


def worst_error(found: NDArray[np.floating], exact: NDArray[np.floating]) -> float:
    rounded = exact.astype(found.dtype)
    is_normal = np.isfinite(rounded) & (np.abs(rounded) >= np.finfo(found.dtype).tiny)
    return float(np.max((np.abs(found - exact) / np.spacing(np.abs(rounded)))[is_normal]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jitpad")
    jitpad, random = os.path.abspath(parser.parse_args().jitpad), np.random.default_rng(0)
    np.seterr(all="ignore")
    for dtype in (np.float64, np.float32):
        x = (random.uniform(-1, 1, COUNT) * 10 ** random.uniform(-3, 3, COUNT)).astype(dtype)
        y = random.uniform(-30, 30, COUNT).astype(dtype)
        with tempfile.TemporaryDirectory() as folder:
            np.savez(f"{folder}/inputs.npz", x=x, y=y)
            saves = "".join(f"np.save('{at}.npy', {expression})\n" for at, expression in enumerate(EXPRESSIONS))
            code = f"import numpy as np\ninputs = np.load('inputs.npz')\nx, y = inputs['x'], inputs['y']\n{saves}"
            subprocess.run([jitpad, "-c", code], cwd=folder, check=True)
            for at, expression in enumerate(EXPRESSIONS):
                exact = eval(expression, {"np": np, "x": x.astype(np.longdouble), "y": y.astype(np.longdouble)})
                ours, theirs = np.load(f"{folder}/{at}.npy"), eval(expression, {"np": np, "x": x, "y": y})
                errors = f"jitpad {worst_error(ours, exact):.2f}  NumPy {worst_error(theirs, exact):.2f}"
                print(f"{dtype.__name__:9}{expression:22}{errors}")


if __name__ == "__main__":
    main()
