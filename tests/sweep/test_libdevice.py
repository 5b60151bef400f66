"""Each function of `cuda.libdevice`, in a kernel, against NumPy and SciPy."""

from pathlib import Path

import numpy as np
from scipy import special

from calls import supported_names
from runners import define

SAME_NAME = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc erfcinv erfcx erfinv exp
    exp10 exp2 expm1 fabs floor fmax fmin fmod hypot j0 j1 log log10 log1p log2 nextafter rint sin sinh sqrt tan tanh
    trunc y0 y1""".split()
ORACLES = {name: getattr(np, name, None) or getattr(special, name) for name in SAME_NAME} | {
    "cospi": lambda x: np.cos(np.pi * x),
    "sinpi": lambda x: np.sin(np.pi * x),
    "fdim": lambda x, y: np.maximum(x - y, 0),
    "fdivide": np.divide,
    "fma": lambda x, y, z: x * y + z,
    "lgamma": special.gammaln,
    "tgamma": special.gamma,
    "logb": lambda x: np.frexp(x)[1] - 1,
    "nearbyint": np.rint,
    "normcdf": special.ndtr,
    "normcdfinv": special.ndtri,
    "pow": np.power,
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "remainder": lambda x, y: x - y * np.rint(x / y),
    "round": lambda x: np.floor(x + 0.5),
    "rsqrt": lambda x: x**-0.5,
    "saturate": lambda x: np.clip(x, 0, 1),
}


def test_each_function_gives_its_value():
    page = (Path(__file__).parents[2] / "docs/supported.md").read_text()
    names = sorted(name for owner, name in supported_names(page) if owner == "numba.cuda.libdevice")
    oracles = [ORACLES.get(name) or ORACLES[name.removeprefix("fast_")[:-1]] for name in names]
    operands = [["x", "y", "y"][: getattr(it, "nin", None) or it.__code__.co_argcount] for it in oracles]
    lines = [f"out[{at}, i] = libdevice.{name}({', '.join(operands[at])})" for at, name in enumerate(names)]
    header = "from jitpad import cuda\nlibdevice = cuda.libdevice\n@cuda.jit\ndef f(xs, ys, out):"
    kernel = define("\n    ".join([header, "i = cuda.threadIdx.x", "x, y = xs[i], ys[i]", *lines]) + "\n")

    values = {"x": np.array([0.125, 0.75, 1.375, 2.625]), "y": np.array([2.5, 0.375, -1.25, 2.0])}
    out = np.zeros((len(names), 4))
    kernel[1, 4](*values.values(), out)
    with np.errstate(invalid="ignore"):
        for name, oracle, given, got in zip(names, oracles, operands, out, strict=True):
            tolerance = 1e-13 if name in ORACLES else 1e-5
            np.testing.assert_allclose(got, oracle(*map(values.get, given)), tolerance, err_msg=name)
