"""Each function of `cuda.fp16` and `cuda.bf16`, and each vector type, in a kernel."""

import math
import operator
import re
from fractions import Fraction

import numpy as np
import pytest

from calls import supported_names
from runners import define
from test_libdevice import PAGE, ROUNDINGS, rounded

X, Y, Z = 1.75, -0.375, 0.5
FUNCTIONS = {f"h{name}": (getattr(math, name), X) for name in "ceil cos exp exp2 floor log log10 log2 sin sqrt".split()}
FUNCTIONS |= {f"h{name}": (getattr(operator, name), X, Y) for name in "add eq ge gt le lt mul ne sub".split()}
FUNCTIONS |= {
    "habs": (abs, Y),
    "hdiv": (operator.truediv, X, Y),
    "hexp10": (lambda x: 10**x, X),
    "hfma": (lambda x, y, z: x * y + z, X, Y, Z),
    "hisinf": (math.isinf, X),
    "hisnan": (math.isnan, X),
    "hmax": (max, X, Y),
    "hmin": (min, X, Y),
    "hneg": (operator.neg, X),
    "hrcp": (lambda x: 1 / x, X),
    "hrint": (round, X),
    "hrsqrt": (lambda x: x**-0.5, X),
    "htanh": (math.tanh, X),
    "htrunc": (math.trunc, X),
}
AFTERWARDS = {"sat": lambda x: min(max(x, 0), 1), "relu": lambda x: max(x, 0)}
C_TYPES = {"char": "int8", "short": "int16", "int": "int32", "long": "int64", "longlong": "int64"}
C_TYPES |= {f"u{name}": f"u{dtype}" for name, dtype in C_TYPES.items()} | {"float": "float32", "double": "float64"}
VECTOR = re.compile(rf"(?:(\w+\d)x|({'|'.join(C_TYPES)}))([1-4])")


def names_in(module):
    return sorted(name for owner, name in supported_names(PAGE) if owner == module)


def check(expected):
    """Takes the value of each expression."""
    lines = [f"    out[{at}] = {expression}" for at, expression in enumerate(expected)]
    header = "import numpy as np\nfrom jitpad import cuda\nfp16, bf16 = cuda.fp16, cuda.bf16\n@cuda.jit\ndef f(out):"
    out = np.zeros(len(expected))
    define("\n".join([header, *lines, ""]))[1, 1](out)
    assert dict(zip(expected, out.tolist(), strict=True)) == expected


@pytest.mark.parametrize(("module", "kind", "digits"), [("fp16", "np.float16", 11), ("bf16", "bf16.bfloat16", 8)])
def test_each_function_rounds_once(module, kind, digits):
    expected = {}
    for name in (name for name in names_in(f"numba.cuda.{module}") if name.startswith("h")):
        stem, _, variant = name.partition("_")
        function, *operands = FUNCTIONS[stem]
        exact = Fraction(AFTERWARDS.get(variant, float)(function(*operands)))
        arguments = ", ".join(f"{kind}({operand})" for operand in operands)
        expected[f"{module}.{name}({arguments})"] = exact and rounded(exact, digits, "rn")
    check(expected)


def test_each_conversion_rounds_its_own_way():
    expected = {}
    for name in (name for name in names_in("numba.cuda.bf16") if "_" in name and not name.startswith("h")):
        source, verb, target, how = (*name.split("_"), "rn")[:4]
        sign = 1 if "uint" in name else -1
        if verb == "as":
            argument, result = ("bf16.bfloat16(2)", 0x4000) if source == "bfloat16" else (f"np.{source}(0x4000)", 2)
        elif source == "bfloat16":
            argument, result = f"bf16.bfloat16({sign * X})", sign * X if "float" in target else ROUNDINGS[how](sign * X)
        else:
            value = sign * (2**60 + 1 if "int64" in source else 1027)
            argument, result = f"np.{source}({value})", rounded(Fraction(value), 8, how)
        expected[f"bf16.{name}({argument})"] = result
    check(expected)


def test_each_vector_type_has_its_length_and_element_type():
    expected = {}
    for match in filter(None, map(VECTOR.fullmatch, names_in("numba.cuda"))):
        dtype, length = np.dtype(match[1] or C_TYPES[match[2]]), int(match[3])
        last = 0.1 if dtype.kind == "f" else -(2**33) - 2**17 - 2**9 - 3
        expression = f"cuda.{match[0]}({'1, ' * (length - 1)}{last}).{'xyzw'[length - 1]}"
        expected[expression] = float(np.array(last).astype(dtype))
    assert len(expected) == 88
    check(expected)
