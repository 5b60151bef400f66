# Arithmetic on `bfloat16`, under the names of CUDA's `cuda_bf16.h`.

import math

import numpy as np
from numba.cuda.fp16 import (
    _function,
    habs,
    hadd,
    hceil,
    hcos,
    hdiv,
    heq,
    hexp,
    hexp2,
    hexp10,
    hfloor,
    hfma,
    hge,
    hgt,
    hle,
    hlog,
    hlog2,
    hlog10,
    hlt,
    hmax,
    hmin,
    hmul,
    hne,
    hneg,
    hrcp,
    hrint,
    hrsqrt,
    hsin,
    hsqrt,
    hsub,
    htanh,
    htanh_approx,
    htrunc,
)
from numba.types import bfloat16


def _clamped(compute):
    def clamp(*operands):
        x = compute(*operands)
        return _like(1, x) if x > 1 else x if x > 0 else _like(0, x)

    return clamp


def _relu(*operands):
    x = hfma(*operands)
    return _like(0, x) if x < 0 else x


hadd_rn = hadd
hsub_rn = hsub
hmul_rn = hmul
hadd_sat = _clamped(hadd)
hsub_sat = _clamped(hsub)
hmul_sat = _clamped(hmul)
hfma_sat = _clamped(hfma)
hfma_relu = _function("hfma_relu", _relu, 3)
hmax_nan = _function("hmax_nan", np.maximum, 2)
hmin_nan = _function("hmin_nan", np.minimum, 2)
hisnan = _function("hisnan", math.isnan, 1)
hisinf = _function("hisinf", lambda x: _cast((1 if x > 0 else -1) if math.isinf(x) else 0, int32), 1)


def _conversion(given, wanted):
    return lambda x: _convert(_convert(x, given), wanted)


def _reinterpretation(given, wanted):
    return lambda x: _convert(x, given).view(wanted)


# Converts to an integer, after rounding to nearest, toward zero, down or up.
def _to_integer(wanted, how: Literal):
    return lambda x: _convert(_op(how, _convert(x, _BFLOAT16)._widened()), wanted)


# Converts from a number. The nearest value is moved by one step if it is on the wrong side.
def _from(given, how: Literal):
    def convert(x):
        exact = _in_53_bits(_convert(x, given))
        nearest = _convert(exact, _BFLOAT16)
        is_above, is_below, is_negative = float(nearest) > exact, float(nearest) < exact, exact < 0
        is_too_large, is_too_small = (is_below, is_above) if is_negative else (is_above, is_below)
        shrinks = how == "trunc" or (how == "ceil" if is_negative else how == "floor")
        step = 0 if how == "rint" else -int(is_too_large) if shrinks else int(is_too_small)
        return _make(_BFLOAT16, _cast(_cast(_field(nearest, 0), int) + step, uint16))

    return convert


# Replaces the low bits of a large integer by one that says whether any was set. A float holds the result, which rounds
# to 16 bits as the integer does.
def _in_53_bits(x):
    if _is_float(x) or -(2.0**53) < x < 2.0**53:
        return float(x)
    low = _cast(2047, _type_of(x))
    return float(_op("and", _op("or", x, _op("add", _op("and", x, low), low)), ~low))


_BFLOAT16 = bfloat16._type
bfloat16_to_float32 = _conversion(_BFLOAT16, float32)
float32_to_bfloat16 = _conversion(float32, _BFLOAT16)
float64_to_bfloat16 = _conversion(float, _BFLOAT16)
bfloat16_as_int16 = _reinterpretation(_BFLOAT16, int16)
int16_as_bfloat16 = _reinterpretation(int16, _BFLOAT16)
bfloat16_as_uint16 = _reinterpretation(_BFLOAT16, uint16)
uint16_as_bfloat16 = _reinterpretation(uint16, _BFLOAT16)
bfloat16_to_int8_rz = _to_integer(int8, "trunc")
bfloat16_to_uint8_rz = _to_integer(uint8, "trunc")
bfloat16_to_int16_rn = _to_integer(int16, "rint")
bfloat16_to_int16_rz = _to_integer(int16, "trunc")
bfloat16_to_int16_rd = _to_integer(int16, "floor")
bfloat16_to_int16_ru = _to_integer(int16, "ceil")
bfloat16_to_uint16_rn = _to_integer(uint16, "rint")
bfloat16_to_uint16_rz = _to_integer(uint16, "trunc")
bfloat16_to_uint16_rd = _to_integer(uint16, "floor")
bfloat16_to_uint16_ru = _to_integer(uint16, "ceil")
bfloat16_to_int32_rn = _to_integer(int32, "rint")
bfloat16_to_int32_rz = _to_integer(int32, "trunc")
bfloat16_to_int32_rd = _to_integer(int32, "floor")
bfloat16_to_int32_ru = _to_integer(int32, "ceil")
bfloat16_to_uint32_rn = _to_integer(uint32, "rint")
bfloat16_to_uint32_rz = _to_integer(uint32, "trunc")
bfloat16_to_uint32_rd = _to_integer(uint32, "floor")
bfloat16_to_uint32_ru = _to_integer(uint32, "ceil")
bfloat16_to_int64_rn = _to_integer(int64, "rint")
bfloat16_to_int64_rz = _to_integer(int64, "trunc")
bfloat16_to_int64_rd = _to_integer(int64, "floor")
bfloat16_to_int64_ru = _to_integer(int64, "ceil")
bfloat16_to_uint64_rn = _to_integer(uint64, "rint")
bfloat16_to_uint64_rz = _to_integer(uint64, "trunc")
bfloat16_to_uint64_rd = _to_integer(uint64, "floor")
bfloat16_to_uint64_ru = _to_integer(uint64, "ceil")
float32_to_bfloat16_rn = _from(float32, "rint")
float32_to_bfloat16_rz = _from(float32, "trunc")
float32_to_bfloat16_rd = _from(float32, "floor")
float32_to_bfloat16_ru = _from(float32, "ceil")
int16_to_bfloat16_rn = _from(int16, "rint")
int16_to_bfloat16_rz = _from(int16, "trunc")
int16_to_bfloat16_rd = _from(int16, "floor")
int16_to_bfloat16_ru = _from(int16, "ceil")
uint16_to_bfloat16_rn = _from(uint16, "rint")
uint16_to_bfloat16_rz = _from(uint16, "trunc")
uint16_to_bfloat16_rd = _from(uint16, "floor")
uint16_to_bfloat16_ru = _from(uint16, "ceil")
int32_to_bfloat16_rn = _from(int32, "rint")
int32_to_bfloat16_rz = _from(int32, "trunc")
int32_to_bfloat16_rd = _from(int32, "floor")
int32_to_bfloat16_ru = _from(int32, "ceil")
uint32_to_bfloat16_rn = _from(uint32, "rint")
uint32_to_bfloat16_rz = _from(uint32, "trunc")
uint32_to_bfloat16_rd = _from(uint32, "floor")
uint32_to_bfloat16_ru = _from(uint32, "ceil")
int64_to_bfloat16_rn = _from(int64, "rint")
int64_to_bfloat16_rz = _from(int64, "trunc")
int64_to_bfloat16_rd = _from(int64, "floor")
int64_to_bfloat16_ru = _from(int64, "ceil")
uint64_to_bfloat16_rn = _from(uint64, "rint")
uint64_to_bfloat16_rz = _from(uint64, "trunc")
uint64_to_bfloat16_rd = _from(uint64, "floor")
uint64_to_bfloat16_ru = _from(uint64, "ceil")
