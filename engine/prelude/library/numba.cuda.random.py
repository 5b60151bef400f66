# xoroshiro128+, with a state for each thread. A state is a row of two uint64s.

import math

import numpy
from numba.cuda import to_device

# The polynomial that advances a state by 2**64 draws.
_JUMP = (0xBEAC0467EBA5FACB, 0xD86B048B86AA9922)


def _word(x):
    return _cast(x, uint64)


def _rotate(x, count):
    return _op("or", _op("shl", x, _word(count)), _op("shr", x, _word(64 - count)))


def _advance(s0, s1):
    s1 = s0 ^ s1
    return _rotate(s0, 55) ^ s1 ^ _op("shl", s1, _word(14)), _rotate(s1, 36)


def _jump(s0, s1):
    t0 = t1 = _word(0)
    for polynomial in _map(_word, _JUMP):
        for bit in range(64):
            if _op("shr", polynomial, _word(bit)) & _word(1):
                t0, t1 = t0 ^ s0, t1 ^ s1
            s0, s1 = _advance(s0, s1)
    return t0, t1


def _splitmix(seed):
    z = _word(seed) + _word(0x9E3779B97F4A7C15)
    z = (z ^ z >> _word(30)) * _word(0xBF58476D1CE4E5B9)
    z = (z ^ z >> _word(27)) * _word(0x94D049BB133111EB)
    return z ^ z >> _word(31)


def create_xoroshiro128p_states(n, seed, subsequence_start=0, stream=0):
    states = numpy.empty((n, 2), uint64)
    s0 = s1 = _splitmix(seed)
    for _ in range(subsequence_start):
        s0, s1 = _jump(s0, s1)
    for i in range(n):
        states[i, 0], states[i, 1] = s0, s1
        s0, s1 = _jump(s0, s1)
    return to_device(states)


def init_xoroshiro128p_states(states, seed, subsequence_start=0, stream=0):
    states.copy_to_device(create_xoroshiro128p_states(len(states), seed, subsequence_start))


def xoroshiro128p_jump(states, index):
    states[index, 0], states[index, 1] = _jump(states[index, 0], states[index, 1])


def xoroshiro128p_next(states, index):
    s0, s1 = states[index, 0], states[index, 1]
    states[index, 0], states[index, 1] = _advance(s0, s1)
    return s0 + s1


def xoroshiro128p_uniform_float64(states, index):
    return float(xoroshiro128p_next(states, index) >> _word(11)) * 2.0**-53


def xoroshiro128p_uniform_float32(states, index):
    return float32(xoroshiro128p_uniform_float64(states, index))


def _box_muller(u1, u2):
    return math.sqrt(_like(-2, u1) * math.log(u1)) * math.cos(_like(math.tau, u2) * u2)


def xoroshiro128p_normal_float32(states, index):
    return _box_muller(xoroshiro128p_uniform_float32(states, index), xoroshiro128p_uniform_float32(states, index))


def xoroshiro128p_normal_float64(states, index):
    # Numba draws these two in single precision.
    u1, u2 = xoroshiro128p_uniform_float32(states, index), xoroshiro128p_uniform_float32(states, index)
    return math.sqrt(-2.0 * float(math.log(u1))) * math.cos(math.tau * float(u2))
