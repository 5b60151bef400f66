"""Each function of `cuda.libdevice`, in a kernel, against NumPy, SciPy and exact arithmetic."""

import math
import operator
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from calls import supported_names
from runners import define

PAGE = (Path(__file__).parents[2] / "docs/supported.md").read_text()
NAMES = sorted(name for owner, name in supported_names(PAGE) if owner == "numba.cuda.libdevice")

SAME_NAME = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc erfcinv erfcx erfinv exp
    exp10 exp2 expm1 fabs floor fmax fmin fmod hypot j0 j1 log log10 log1p log2 nextafter rint sin sinh sqrt tan tanh
    trunc y0 y1""".split()
ORACLES = {name: getattr(np, name, None) or getattr(special, name) for name in SAME_NAME} | {
    "cospi": lambda x: np.cos(np.pi * x),
    "sinpi": lambda x: np.sin(np.pi * x),
    "cyl_bessel_i0": special.i0,
    "cyl_bessel_i1": special.i1,
    "fdim": lambda x, y: np.maximum(x - y, 0),
    "fdivide": np.divide,
    "fma": lambda x, y, z: x * y + z,
    "lgamma": special.gammaln,
    "tgamma": special.gamma,
    "ilogb": lambda x: np.frexp(x)[1] - 1,
    "logb": lambda x: np.frexp(x)[1] - 1,
    "llrint": np.rint,
    "llround": lambda x: np.floor(x + 0.5),
    "nearbyint": np.rint,
    "norm3d": lambda x, y, z: np.sqrt(x * x + y * y + z * z),
    "norm4d": lambda x, y, z, w: np.sqrt(x * x + y * y + z * z + w * w),
    "normcdf": special.ndtr,
    "normcdfinv": special.ndtri,
    "pow": np.power,
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "remainder": lambda x, y: x - y * np.rint(x / y),
    "rhypot": lambda x, y: 1 / np.hypot(x, y),
    "rnorm3d": lambda x, y, z: (x * x + y * y + z * z) ** -0.5,
    "rnorm4d": lambda x, y, z, w: (x * x + y * y + z * z + w * w) ** -0.5,
    "round": lambda x: np.floor(x + 0.5),
    "rsqrt": lambda x: x**-0.5,
    "saturate": lambda x: np.clip(x, 0, 1),
}

# The arguments of one call, and its results. Each holds for the `float32` version too.
EXAMPLES = {
    "abs": ("-5", 5),
    "brev": ("2", 1 << 30),
    "brevll": ("2", 1 << 62),
    "byte_perm": ("0x33221100, 0x77665544, 0x1547", 0x11554477),
    "clz": ("5", 29),
    "clzll": ("5", 61),
    "double2hiint": ("1.5", 0x3FF80000),
    "double2loint": ("1.0 + 2.0**-50", 4),
    "double_as_longlong": ("2.0", 1 << 62),
    "ffs": ("24", 4),
    "ffsll": ("1 << 40", 41),
    "finite": ("np.inf", 0),
    "float2half_rn": ("1.0", 0x3C00),
    "float_as_int": ("2.0", 1 << 30),
    "frexp": ("12.0", 0.75, 4),
    "frsqrt_rn": ("16.0", 0.25),
    "hadd": ("-3, 6", 1),
    "half2float": ("0x3C00", 1),
    "hiloint2double": ("0x3FF80000, 0", 1.5),
    "int_as_float": ("1 << 30", 2),
    "isfinited": ("1.0", 1),
    "isinf": ("np.inf", 1),
    "isinfd": ("np.inf", 1),
    "isnan": ("np.nan", 1),
    "isnand": ("np.nan", 1),
    "jn": ("2, 1.5", special.jn(2, 1.5)),
    "ldexp": ("1.5, 3", 12),
    "llabs": ("-(1 << 40)", 1 << 40),
    "llmax": ("-1, 2", 2),
    "llmin": ("-1, 2", -1),
    "longlong_as_double": ("1 << 62", 2),
    "max": ("-1, 2", 2),
    "min": ("-1, 2", -1),
    "modf": ("2.25", 0.25, 2),
    "mul24": ("(1 << 24) + 3, 5", 15),
    "mul64hi": ("-(1 << 62), 8", -2),
    "mulhi": ("-(1 << 30), 8", -2),
    "popc": ("-1", 32),
    "popcll": ("-1", 64),
    "powi": ("2.0, -2", 0.25),
    "remquo": ("11.0, 4.0", -1, 3),
    "rhadd": ("-3, 6", 2),
    "sad": ("-1, 2, 10", 13),
    "scalbn": ("1.5, 3", 12),
    "signbit": ("-0.0", 1),
    "signbitd": ("-0.0", 1),
    "sincos": ("0.5", math.sin(0.5), math.cos(0.5)),
    "sincospi": ("0.25", 0.5**0.5, 0.5**0.5),
    "uhadd": ("-2, 0", (1 << 31) - 1),
    "ullmax": ("-1, 2", -1),
    "ullmin": ("-1, 2", 2),
    "umax": ("-1, 2", -1),
    "umin": ("-1, 2", 2),
    "umul24": ("(1 << 24) + 3, 5", 15),
    "umul64hi": ("-1, 8", 7),
    "umulhi": ("-1, 8", 7),
    "urhadd": ("3, 6", 5),
    "usad": ("-1, -4, 10", 13),
    "yn": ("2, 1.5", special.yn(2, 1.5)),
}

ROUNDINGS = {"rd": math.floor, "rn": round, "ru": math.ceil, "rz": math.trunc}
# Each operation, and operands for which neither precision has its result.
ARITHMETIC = {
    "add": (operator.add, -1.0, -(2.0**-60)),
    "sub": (operator.sub, 1.0, 2.0**-60),
    "mul": (operator.mul, float(np.float32(-1 / 3)), float(np.float32(1 / 7))),
    "div": (operator.truediv, -1.0, 3.0),
    "rcp": (lambda x: 1 / x, -3.0),
    "sqrt": (lambda x: Fraction(math.isqrt(int(x) << 400), 1 << 200), 2.0),
    "fma": (lambda x, y, z: x * y + z, -3.0, 1.0, 2.0**-60),
}
SOURCES = {"double": -2.7, "float": -2.75, "int": -(2**30) - 65, "ll": -(2**60) - 129, "uint": 2**30 + 65}
SOURCES["ull"] = 2**60 + 129


def run(lines, *arrays):
    header = "import numpy as np\nfrom jitpad import cuda\nlibdevice = cuda.libdevice\n@cuda.jit\ndef f(out, *given):"
    define("\n    ".join([header, "i = cuda.threadIdx.x", *lines]) + "\n")[1, arrays[0].shape[1]](*arrays)


def entry(table, name):
    return table.get(name) or table.get(name.removeprefix("fast_").removesuffix("f"))


def rounded(exact, digits, how):
    """Rounds a fraction to a float of so many binary digits."""
    step = Fraction(2) ** (math.floor(math.log2(abs(exact) * (1 - Fraction(1, 2**40)))) + 1 - digits)
    step *= 2 if abs(exact) >= step * 2**digits else 1
    return float(ROUNDINGS[how](exact / step) * step)


def rounding_example(name):
    """The arguments and the result of a function whose name ends in a rounding mode."""
    stem, _, how = name.rpartition("_")
    if match := re.fullmatch(r"([a-z]+)2([a-z]+)", stem):
        source, target = match.groups()
        value = abs(SOURCES[source]) if target.startswith("u") else SOURCES[source]
        digits = {"float": 24, "double": 53}.get(target)
        return repr(value), rounded(Fraction(value), digits, how) if digits else ROUNDINGS[how](value)
    operation, *operands = ARITHMETIC["fma" if stem.startswith("fma") else stem[1:]]
    digits = 53 if stem.startswith("d") or stem == "fma" else 24
    return ", ".join(map(repr, operands)), rounded(operation(*map(Fraction, operands)), digits, how)


def test_each_function_of_floats_gives_its_value():
    names = [name for name in NAMES if entry(ORACLES, name)]
    oracles = [entry(ORACLES, name) for name in names]
    operands = [[0, 1, 1, 0][: getattr(it, "nin", None) or it.__code__.co_argcount] for it in oracles]
    spelt = [", ".join(f"given[{at}][i]" for at in positions) for positions in operands]
    values = np.array([0.125, 0.75, 1.375, 2.625]), np.array([2.5, 0.375, -1.25, 2.0])
    out = np.zeros((len(names), 4))
    run([f"out[{at}, i] = libdevice.{name}({spelt[at]})" for at, name in enumerate(names)], out, *values)
    with np.errstate(invalid="ignore"):
        for name, oracle, positions, got in zip(names, oracles, operands, out, strict=True):
            tolerance = 1e-13 if name in ORACLES else 1e-5
            np.testing.assert_allclose(got, oracle(*(values[at] for at in positions)), tolerance, err_msg=name)


@pytest.mark.parametrize("is_exact", [False, True])
def test_each_other_function_gives_its_value(is_exact):
    names = [name for name in NAMES if not entry(ORACLES, name) and is_exact == (not entry(EXAMPLES, name))]
    examples = [rounding_example(name) if is_exact else entry(EXAMPLES, name) for name in names]
    lines = [
        f"out[{at}, 0, 0]{f', out[{at}, 0, 1]' * (len(results) - 1)} = libdevice.{name}({arguments})"
        for at, (name, (arguments, *results)) in enumerate(zip(names, examples, strict=True))
    ]
    out = np.zeros((len(names), 1, 2))
    run(lines, out)
    for name, (_, *results), got in zip(names, examples, out[:, 0], strict=True):
        np.testing.assert_allclose(got[: len(results)], results, 0 if is_exact else 1e-6, err_msg=name)
