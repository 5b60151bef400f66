# Arithmetic in half precision, under the names of CUDA's `cuda_fp16.h`. The functions of one argument may be exact
# where a GPU's own are approximate.

import math
import operator

import numpy as np


def _function(name: Literal, compute, arity: Literal):
    def call(*operands):
        if len(operands) != arity or not _is_half(operands[0]):
            raise TypeError(name + " takes " + _constant_text(arity) + " half-precision numbers")
        return compute(*_map(lambda operand: _like(operand, operands[0]), operands))

    return _renamed(call, name)


def _multiply_add(a, b, c):
    if isinstance(a, float16):
        return _make(float16, _nvvm("half.mul_add", uint16, _field(a, 0), _field(b, 0), _field(c, 0)))
    return _like(_op("mul_add", float(a), float(b), float(c)), a)


def _rounded_once(compute):
    return lambda x: _like(compute(x._widened()), x)


hadd = _function("hadd", np.add, 2)
hsub = _function("hsub", np.subtract, 2)
hmul = _function("hmul", np.multiply, 2)
hdiv = _function("hdiv", np.divide, 2)
hfma = _function("hfma", _multiply_add, 3)
hneg = _function("hneg", np.negative, 1)
habs = _function("habs", np.absolute, 1)
hmax = _function("hmax", np.fmax, 2)
hmin = _function("hmin", np.fmin, 2)
heq = _function("heq", operator.eq, 2)
hne = _function("hne", operator.ne, 2)
hge = _function("hge", operator.ge, 2)
hgt = _function("hgt", operator.gt, 2)
hle = _function("hle", operator.le, 2)
hlt = _function("hlt", operator.lt, 2)
hsin = _function("hsin", np.sin, 1)
hcos = _function("hcos", np.cos, 1)
htanh = _function("htanh", np.tanh, 1)
hlog = _function("hlog", np.log, 1)
hlog2 = _function("hlog2", np.log2, 1)
hlog10 = _function("hlog10", np.log10, 1)
hexp = _function("hexp", np.exp, 1)
hexp2 = _function("hexp2", np.exp2, 1)
hsqrt = _function("hsqrt", np.sqrt, 1)
hfloor = _function("hfloor", np.floor, 1)
hceil = _function("hceil", np.ceil, 1)
htrunc = _function("htrunc", np.trunc, 1)
hrint = _function("hrint", np.rint, 1)
htanh_approx = _function("htanh_approx", np.tanh, 1)
hrcp = _function("hrcp", np.reciprocal, 1)
hexp10 = _function("hexp10", _rounded_once(lambda x: math.pow(_like(10, x), x)), 1)
hrsqrt = _function("hrsqrt", _rounded_once(lambda x: _like(1, x) / math.sqrt(x)), 1)
